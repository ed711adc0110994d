// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/message.h"

#include <stdio.h>

#include "base/text.h"

/* One write keeps the line whole when several threads print. */
static void PRINTF_LIKE(1, 0) print_line(const char *format, va_list args)
{
	struct text message = { 0 };

	text_vadd(&message, format, args);
	fprintf(stderr, "rdmadrill: %s\n", text_str(&message));
	text_free(&message);
}

enum exit_status print_error(enum exit_status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args);
	va_end(args);
	return status;
}

void print_notice(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args);
	va_end(args);
}
