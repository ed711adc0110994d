/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Reads several capture files as one capture, in the order of their times. */

#include "observer/observer.h"
#include "os/error.h"

struct capture_file;

/* Set the first two members, and zero the rest. */
struct capture {
	char *const *paths; /* "-" is standard input */
	size_t path_count;
	char **notices; /* on each file that could not be read as it should */
	size_t notice_count;
	struct capture_file *files;
};

/*
 * Shows every frame to the observer. Files that cat has joined may turn out to be out of order. It
 * then returns -EAGAIN, and a second call, with a new observer, reads them in order. Returns
 * -EINVAL if a file cannot be read.
 */
int capture_read(struct capture *capture, struct observer *observer, struct error *error);
void capture_free(struct capture *capture);
