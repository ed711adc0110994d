/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Cuts a stream of untrusted characters into lines of bounded length. */

#include "agent/line.h"
#include "base/base.h"

struct lines {
	char chars[LINE_MAX_SIZE];
	size_t len;
};

/*
 * Consumes input up to the end of the next line and returns that line, or null if the input ran
 * out first. What is not printable ASCII becomes '?', and an overlong line is cut short.
 */
const char *lines_next(struct lines *lines, const char **chars, size_t *len);
