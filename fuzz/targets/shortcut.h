/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Stands in for the network between two hosts, at link time, so that a target spends its time in
 * the state machines. Nothing is lost or reordered; an input can do that by itself.
 */

#include "net/tcp.h"

void shortcut_join(struct net_host *first, struct net_host *second);

/* Delivers all that has been sent, and all that is sent in answer. */
void shortcut_run(void);
