/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* run --resume: takes over the results that an earlier run has finished. */

#include "cli/run_state.h"

enum exit_status run_resume(struct run *run);
