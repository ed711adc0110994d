/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A run as JUnit XML. */

#include "syntax/json.h"

void junit_print(struct text *out, const json_t *document, const char *directory);
