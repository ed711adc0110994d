/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * How a failure travels: a function returns 0 or a negative errno. If it can say more than the
 * errno does, it takes a struct error as its last argument, and fills that in when it fails.
 */

#include <stdarg.h>

#include "base/base.h"

#define MAX_ERRNO 4095
#define ERROR_MESSAGE_SIZE 8192

/* A zeroed struct is no error. It needs no freeing. */
struct error {
	int code;
	char message[ERROR_MESSAGE_SIZE]; /* for the user; one that is too long loses its middle */
};

/* Returns @code, which is a negative errno. The arguments may include the old message. */
int error_set(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);
int error_vset(struct error *error, int code, const char *format, va_list args) PRINTF_LIKE(3, 0);
/* The same, with ": " and the errno's own text behind the message. */
int error_set_errno(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds to the message of an error that is set, and returns its code. */
int error_append(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
