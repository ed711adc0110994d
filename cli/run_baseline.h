/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* run --baseline: a second run, of another revision, whose results become the expectations. */

#include "cli/run_state.h"

/*
 * Opens the baseline's lab, which must come before the run's own: both are built in one place, and
 * the later one's modules give the source lines. Close it even if this fails.
 */
enum exit_status baseline_open(struct run *run);

/* When the run has been resumed, or has cleared its directory. */
enum exit_status baseline_begin(struct run *run);
/* Writes the baseline's reports. A failure goes to run->output_error. */
void baseline_finish(struct run *run);
void baseline_close(struct run *run);

/* Removes the baseline of the run in --out, if it had one. */
void baseline_discard(const struct options *options);
