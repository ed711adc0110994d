/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What `verify` has to say about a bundle. */

#include "syntax/json.h"

struct audit {
	const char *directory, *data_directory;
	const json_t *document;
	struct text problems, remarks; /* a line for each */
	size_t problem_count, file_count, attempt_count;
	bool needs_newer_release; /* to tell whether the problems are real */
};

void audit_add_problem(struct audit *audit, const char *format, ...) PRINTF_LIKE(2, 3);
