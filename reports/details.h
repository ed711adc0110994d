/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The explanation of one result, which the terminal, JUnit and KTAP share. */

#include "reports/gate.h"
#include "syntax/json.h"

bool entry_needs_a_look(const json_t *entry);

/* Says why a result is what it is. Its files are in @directory, and are named behind @prefix. */
void entry_explain(struct text *out, const json_t *document, const json_t *entry,
		   const char *directory, const char *prefix);

/* Only the stack. */
void entry_show_stack(struct text *out, const json_t *entry);

/* The explanation in a few lines: what went wrong, and the end of the ladder or the top of the
 * stack. */
void entry_explain_briefly(struct text *out, const json_t *entry, const char *directory);

/* Adds the reason to @message, in one line. */
enum gate entry_gate(const json_t *entry, struct text *message);
