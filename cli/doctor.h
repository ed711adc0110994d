/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The doctor command: checks a target step by step, and stops at the first thing wrong. */

#include "cli/options.h"

enum exit_status command_doctor(const struct options *options);
