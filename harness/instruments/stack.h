/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* A fault's stack, as results.json has it. docs/results.md describes the keys. */

#include "instruments/symbols.h"

/* Sets "stack" and "stack_note" in @result, where there is something to say. @symbols may be null.
 */
void stack_describe(json_t *result, const struct fault *fault, struct symbols *symbols);
/* Gives @result the source lines of @other, which has the same stack. */
void stack_copy_lines(json_t *result, const json_t *other);
/* Adds @log, with source lines behind its frames. */
void stack_annotate_log(struct text *out, const char *log, struct symbols *symbols);
