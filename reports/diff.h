/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What has changed between two runs. */

#include "syntax/json.h"

/* Numbers of scenarios. */
struct diff_counts {
	size_t shared;
	size_t changed, judged; /* of the shared ones; a skip or an error is not judged */
	size_t vanished, added;
};

struct diff_counts diff_print(struct text *out, const json_t *before, const json_t *after);
