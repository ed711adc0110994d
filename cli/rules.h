/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The rules command: prints the catalogue of rules. */

#include "cli/options.h"

enum exit_status command_rules(const struct options *options);
