/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Makes expectations for one result from runs of a baseline, as few as will tell. */

#include "reports/expectations.h"

struct comparison {
	/* Each runs the scenario once more, and gives null to stop. The result lasts till the next.
	 */
	const struct result *(*run_baseline)(void *owner);
	const struct result *(*run_again)(void *owner);
	void *owner;
	bool hunts_races;  /* so a difference counts even if it is seen only once */
	struct text lines; /* the entries that are known so far */
	bool unsteady;	   /* the difference was seen only once, and the lines allow it */
};

/*
 * Adds to the lines. If the baseline gives only errors, so does @result. Returns 0, or -EINTR if it
 * was stopped.
 */
int compare_with_baseline(struct comparison *comparison, struct result *result);
