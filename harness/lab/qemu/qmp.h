/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* QEMU's control protocol. */

#include <jansson.h>

#include "base/text.h"
#include "os/error.h"

struct qmp {
	int fd;
	struct text input;
};

/*
 * Runs a command, with @arguments as JSON text or null, and hands QEMU the descriptor @fd unless
 * that is negative.
 */
int qmp_execute(struct qmp *qmp, const char *command, const char *arguments, int fd,
		struct error *error);

/* Runs a command without arguments. The caller releases *@result, which is null after a failure. */
int qmp_query(struct qmp *qmp, const char *command, json_t **result, struct error *error);
