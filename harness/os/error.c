// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "os/error.h"

#include <stdio.h>
#include <string.h>

int error_vset(struct error *error, int code, const char *format, va_list args)
{
	struct error made = { code };

	if (vsnprintf(made.message, sizeof(made.message), format, args) >= ERROR_MESSAGE_SIZE)
		memcpy(made.message + ERROR_MESSAGE_SIZE - sizeof("..."), "...", sizeof("..."));
	*error = made;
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
