/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Starts the workers, shows how they are doing, and keeps the campaign's files current. */

#include "campaign/campaign.h"

/* Runs the scenarios that are expected to crash, to learn their signatures. */
void campaign_learn_expected(struct campaign *campaign, struct scenario *const *scenarios,
			     size_t count);
/* Returns the statistics of all nodes. They may be null if the campaign's `error` is set. */
json_t *campaign_run(struct campaign *campaign);
