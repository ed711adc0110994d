// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void say(const char *format, ...)
{
	char chars[LINE_MAX_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(chars, sizeof(chars), format, args);
	va_end(args);
	/* One call, so that the lines of different threads do not mix. */
	printf("%s\n", chars);
	fflush(stdout);
}

void answer_add(struct answer *answer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(answer->chars + answer->len, sizeof(answer->chars) - answer->len, format, args);
	va_end(args);
	answer->len = strlen(answer->chars);
}

void to_hex(char hex[2 * LINE_MAX_DATA + 1], const void *bytes, size_t len)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *byte = bytes;

	for (size_t i = 0; i < len && i < LINE_MAX_DATA; i++) {
		*hex++ = digits[byte[i] >> 4];
		*hex++ = digits[byte[i] & 15];
	}
	*hex = '\0';
}
