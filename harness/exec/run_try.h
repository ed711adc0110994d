/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The steps that fuzzers write: they act on the device, and expect nothing of it. */

#include "exec/runner.h"

/* Runs the step that `try` holds with @run_step, and waits until the device is idle. */
bool run_try(struct runner *runner, const struct step *step, step_runner *run_step);
step_runner run_teardown;
