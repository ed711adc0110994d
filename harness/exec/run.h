/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Running a scenario on a fresh device: its seed, its tape, and further attempts after a stall. */

#include "exec/result.h"

struct run_setup {
	const struct target *target;
	uint64_t seed;
	const char *capture_path; /* may be null */
	bool taped;
	/* Unless null, this gets each attempt that is about to be made again, its capture whole. */
	void (*superseded)(void *owner, const struct result *result);
	void *owner;
	/* As in struct exec_policy. */
	bool skips_evidence;
	const json_t *known_hangs;
	uint8_t *coverage;
	unsigned int failing_allocation;
};

/* Returns 0, or -EINTR with no result. An attempt that a stall casts doubt on is made again. */
int run_scenario(const struct scenario *scenario, const struct run_setup *setup,
		 struct result *result);
/* Makes one attempt. Returns whether a stall has made its verdict `error`. */
bool run_attempt(const struct scenario *scenario, const struct run_setup *setup,
		 struct result *result);
