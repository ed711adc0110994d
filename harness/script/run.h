/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Running one scenario against a target. */

#include "link/target.h"
#include "script/result.h"

/*
 * Fills @result, which the caller frees, and writes the frames to @capture_path unless that is
 * null. Returns 0, or -EINTR, with an empty result, if the user asked to stop.
 */
int run_scenario(const struct scenario *scenario, const struct target *target, uint64_t seed,
		 const char *capture_path, struct result *result);
