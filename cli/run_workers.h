/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Runs the selected scenarios, and keeps results.json current. */

#include "cli/run_state.h"

/* Runs all that have no result yet, on as many threads as --jobs says. */
void run_workers(struct run *run);

/*
 * Runs one scenario, and gives its entry in the report, or null if it has no result. The caller
 * holds the lock, which is released while the scenario runs.
 */
const json_t *run_one(struct run *run, size_t index, uint64_t seed);
bool run_may_continue(const struct run *run);

/* A failure goes to run->output_error. */
void run_save_results(struct run *run);
