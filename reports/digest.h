/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* SHA-256. A text file's is that of its lines, so that encoding and line ends do not count. */

#include "script/scenario.h"
#include "syntax/json.h"

#define DIGEST_DIGITS 64

struct digest {
	char hex[DIGEST_DIGITS + 1];
};

struct digest digest_of(const struct text *bytes);
struct digest digest_of_source(const struct source *source);

/* Over the digests of its files' normal forms, one to a line, in the order of their first use. */
struct digest digest_of_scenario(const struct scenario *scenario);

/* The same over the files as they are written, for a result's entry. 0.1.0 had only this digest. */
struct digest digest_of_text(const json_t *entry);
bool digest_same_text(const json_t *one, const json_t *other);
bool digest_is_well_formed(const char *hex);
