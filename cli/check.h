/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The check command: judges a capture. */

#include "cli/options.h"

enum exit_status command_check(const struct options *options);
