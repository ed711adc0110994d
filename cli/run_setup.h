/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Before the first scenario: what a run reads, and what it says that it tests. */

#include "cli/run_state.h"

/* Free @run even if this fails. */
enum exit_status run_read_input(struct run *run);
enum exit_status run_claim_directory(const struct run *run);
/* Once the target is open. @lab may be null. */
enum exit_status run_take_expectations(struct run *run, const struct lab *lab);
void run_describe_target(struct run *run, const struct lab *lab, const struct line *description);
bool run_takes_whole_suite(const struct options *options);
void run_free(struct run *run);
