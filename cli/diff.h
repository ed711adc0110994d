/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The diff command: says what has changed between two runs. */

#include "cli/options.h"

enum exit_status command_diff(const struct options *options);
