/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* run --resume: takes over the results that an earlier run has finished. */

#include "cli/run_state.h"

enum exit_status run_resume(struct run *run);
/* Only takes over the records that have the run's time of start. */
void run_restore_results(struct run *run);
