/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* One job's device. It plays the engine's inputs, and between them those of the search. */

#include "campaign/campaign.h"

struct worker *worker_new(struct campaign *campaign, unsigned int number);
/* Gives the counts that the engine is to see. */
void worker_serve(struct worker *worker, const uint8_t *bytes, size_t len,
		  uint8_t counts[RELAY_COUNTS]);
/* It first looks for leaks once more. */
void worker_free(struct worker *worker);
