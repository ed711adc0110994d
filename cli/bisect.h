/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The bisect command: a run whose exit status depends on one failure alone. */

#include "cli/options.h"

enum exit_status command_bisect(const struct options *options);
