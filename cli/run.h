/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The run command: runs scenarios against a target, and writes the reports. */

#include "cli/options.h"

enum exit_status command_run(const struct options *options);
