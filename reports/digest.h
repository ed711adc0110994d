/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* SHA-256. A text file's is that of its lines, so that encoding and line ends do not count. */

#include "script/scenario.h"

#define DIGEST_DIGITS 64

struct digest {
	char hex[DIGEST_DIGITS + 1];
};

struct digest digest_of(const struct text *bytes);
struct digest digest_of_source(const struct source *source);

/* Over the digests of its files, one to a line, in the order in which they are first used. */
struct digest digest_of_scenario(const struct scenario *scenario);
bool digest_is_well_formed(const char *hex);
