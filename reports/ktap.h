/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A run as KTAP, the format of the kernel's own tests. */

#include "syntax/json.h"

void ktap_print(struct text *out, const json_t *document, const char *directory);
