/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The kernel's tracing directory. All paths start there. */

#include <stddef.h>

struct trace_pipe {
	int fd; /* opened with O_NONBLOCK, or negative */
	char chars[8192];
	size_t len;
};

/* Negative if there is none that we may write to. */
int tracefs_fd(void);
int tracefs_put(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Hands over each whole line that is waiting. */
void tracefs_drain(struct trace_pipe *pipe, void (*take)(const char *line));
