/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The interpreter: blocks, the steps that steer them, and the dispatch of all others. */

#include "exec/runner.h"

/* Returns whether the scenario goes on. @block may be null. */
bool run_block(struct runner *runner, const struct block *block);
