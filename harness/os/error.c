// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "os/error.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define ELLIPSIS " ... "
#define KEPT_AT_EACH_END ((ERROR_MESSAGE_SIZE - sizeof(ELLIPSIS)) / 2)

int error_vset(struct error *error, int code, const char *format, va_list args)
{
	struct text whole = { 0 };

	text_vadd(&whole, format, args);
	/* The start says what failed, and the end has the cause, a source line or a log's last
	 * lines. */
	if (whole.len < ERROR_MESSAGE_SIZE)
		memcpy(error->message, text_str(&whole), whole.len + 1);
	else
		snprintf(error->message, ERROR_MESSAGE_SIZE, "%.*s" ELLIPSIS "%.*s",
			 (int)KEPT_AT_EACH_END, whole.chars, (int)KEPT_AT_EACH_END,
			 whole.chars + whole.len - KEPT_AT_EACH_END);
	text_free(&whole);
	error->code = code;
	return code;
}

int error_set(struct error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_vset(error, code, format, args);
	va_end(args);
	return code;
}

int error_set_errno(struct error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_vset(error, code, format, args);
	va_end(args);
	return error_set(error, code, "%s: %s", error->message, strerror(-code));
}

int error_append(struct error *error, const char *format, ...)
{
	struct text more = { 0 };
	va_list args;

	va_start(args, format);
	text_vadd(&more, format, args);
	va_end(args);
	error_set(error, error->code, "%s%s", error->message, text_str(&more));
	text_free(&more);
	return error->code;
}
