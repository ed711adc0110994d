/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The list command: checks scenarios for mistakes, and lists them. */

#include "cli/options.h"

enum exit_status command_list(const struct options *options);
