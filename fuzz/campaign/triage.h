/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* From a signature to a finding: the fewest inputs and steps that show it, confirmed by a run. */

#include "campaign/campaign.h"
#include "campaign/executor.h"

/* The inputs since the device was last fresh, each in its stored form. */
struct history {
	struct text *inputs;
	size_t count;
};

/* @late says that it was seen in a leak check, and not during an input. */
void triage(struct campaign *campaign, struct executor *executor, struct bucket *entry,
	    const struct history *history, const struct text *first_log, bool late);
