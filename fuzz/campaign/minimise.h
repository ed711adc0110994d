/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Finds the fewest inputs, steps and settings that still show a signature. */

#include "campaign/campaign.h"

/* Inputs in their stored form, in the order in which one device has played them. */
struct history {
	struct text *inputs;
	size_t count;
};

struct repro {
	struct campaign *campaign;
	struct signature signature;
	bool late; /* it was seen in a leak check, and not during an input */
	struct history history;

	/* The rest is private. */
	struct executor *executor;
	nsec_t deadline;
	struct input input;
};

/* It stops early when the campaign is over. */
void minimise(struct repro *repro);
