/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Messages on standard error. Each starts with "rdmadrill: ". */

#include "base/base.h"
#include "cli/exit_status.h"

/* Returns @status, so that a command can end with it. */
enum exit_status print_error(enum exit_status status, const char *format, ...) PRINTF_LIKE(2, 3);
void print_notice(const char *format, ...) PRINTF_LIKE(1, 2);
