// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/lines.h"

const char *lines_next(struct lines *lines, const char **chars, size_t *len)
{
	while (*len) {
		char c = *(*chars)++;

		--*len;
		if (c == '\n') {
			lines->chars[lines->len] = '\0';
			lines->len = 0;
			return lines->chars;
		}
		if (c != '\t' && c != '\r' && (c < ' ' || c > '~'))
			c = '?';
		if (c != '\r' && lines->len < sizeof(lines->chars) - 1)
			lines->chars[lines->len++] = c;
	}
	return NULL;
}
