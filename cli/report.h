/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The report command: writes a run's reports again, or joins several runs. */

#include "cli/options.h"

enum exit_status command_report(const struct options *options);
