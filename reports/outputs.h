/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The files that describe a whole run. */

#include "syntax/json.h"

/* The first is results.json. */
extern const struct output {
	const char *name;
	void (*print)(struct text *out, const json_t *document, const char *directory);
} outputs[4];

/* Writes the first @count of them. */
int outputs_write(const json_t *document, const char *directory, size_t count, struct error *error);
