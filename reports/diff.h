/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What has changed between two runs. */

#include "syntax/json.h"

/* Returns whether any result differs. What was tested may differ without that. */
bool diff_print(struct text *out, const json_t *before, const json_t *after);
