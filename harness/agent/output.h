/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The agent's lines to the harness. */

#include "line.h"

struct answer {
	char chars[LINE_MAX_SIZE / 2];
	size_t len;
};

/* Writes one whole line. Any thread may call it. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void answer_add(struct answer *answer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void to_hex(char hex[2 * LINE_MAX_DATA + 1], const void *bytes, size_t len);
