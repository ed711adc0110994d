/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A run as it is shown on standard output. */

#include "syntax/json.h"

/* Prints @text at once, and frees it. */
void terminal_show(struct text *text);
void terminal_show_result(const json_t *entry, size_t finished, size_t count);
void terminal_show_summary(const json_t *document, const char *directory);
void terminal_show_totals(const json_t *document);
