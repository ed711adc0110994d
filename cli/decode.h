/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The decode command: prints a fuzz input as a scenario. */

#include "cli/options.h"

enum exit_status command_decode(const struct options *options);
