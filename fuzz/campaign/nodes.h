/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * Several programs that share a campaign through a file system, without locks. Each is a whole
 * campaign in nodes/NAME, writes only there, and reads the others. Any of them writes the total.
 */

#include "campaign/campaign.h"

#define NODES_NAME "nodes"

/* Refuses a shared directory that holds anything in the total's way. */
int nodes_check(const struct campaign *campaign, struct error *error);

/*
 * Takes in what the other nodes have found since the last time, and writes the total. Save the
 * campaign first. The caller releases *@total even after a failure.
 */
int nodes_exchange(struct campaign *campaign, json_t **total, struct error *error);
