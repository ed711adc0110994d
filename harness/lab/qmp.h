/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* QEMU's control protocol. */

#include <jansson.h>

#include "base/text.h"

struct qmp {
	int fd;
	struct text input;
};

/*
 * Runs a command, with @arguments as JSON text or null, and hands QEMU the descriptor @fd unless
 * that is negative. Returns the result, which the caller releases, or null with the reason in @why.
 */
json_t *qmp_ask(struct qmp *qmp, const char *command, const char *arguments, int fd,
		struct text *why);

/* The same where the result does not matter. Returns 0 or -EIO. */
int qmp_do(struct qmp *qmp, const char *command, const char *arguments, int fd, struct text *why);
