/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The drivers' pending timers. On an idle guest, nothing else can wake a task that is blocked. */

#include "request.h"

command_handler timers_start;
/*
 * Adds `timeout`, the milliseconds until @thread's own sleep ends, and `timer`, those until any
 * other timer fires. `timer` is 0 if one has started or ended since the last time. It adds
 * nothing if the timers are not known.
 */
void timers_describe(long thread, struct answer *answer);
