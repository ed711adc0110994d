/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The results that need a look, grouped by what seems to be their cause. */

#include "syntax/json.h"

/*
 * An array, the most telling cause first. Each has a "title", and "results": their indexes in the
 * document, again the most telling first.
 */
json_t *causes_of(const json_t *document);
