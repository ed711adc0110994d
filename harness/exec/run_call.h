/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The steps that go through the agent. */

#include "exec/runner.h"

step_runner run_call, run_await, run_resources, run_crowd, run_tally;
