/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Finds what is new in a log that is printed whole each time, and may have lost its start. */

#include "base/text.h"

/* A zeroed struct has seen an empty log. */
struct seen_lines {
	uint64_t *hashes;
	size_t count;
	bool ends_in_part; /* of a line */
};

/* Adds the new lines of @log to @lines, each with a newline, and then has seen @log. */
void new_lines_take(struct seen_lines *seen, const struct text *log, struct text *lines);
