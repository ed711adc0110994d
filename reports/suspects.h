/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What a whole run says about the changed lines: which to suspect, and which it has not reached. */

#include "syntax/json.h"

/* Adds to the document's "changes", if it has them, the keys that follow from its results. */
void suspects_complete(json_t *document);

/* A few lines for the terminal, or none if the document has no "changes". */
void suspects_explain(struct text *out, const json_t *document);
