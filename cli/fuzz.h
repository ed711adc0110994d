/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The fuzz command: runs a fuzzing campaign. */

#include "cli/options.h"

enum exit_status command_fuzz(const struct options *options);
