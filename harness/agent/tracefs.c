// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tracefs.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "request.h"

int tracefs_fd(void)
{
	static const char *const places[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	static int tracing = -1;

	for (size_t i = 0; i < 2 && tracing < 0; i++) {
		tracing = open(places[i], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (tracing >= 0 && faccessat(tracing, "instances", W_OK, 0)) {
			close(tracing);
			tracing = -1;
		}
	}
	return tracing;
}

int tracefs_put(const char *path, const char *format, ...)
{
	int fd = openat(tracefs_fd(), path, O_WRONLY | O_APPEND | O_CLOEXEC), err;
	va_list args;

	if (fd < 0)
		return last_error();
	va_start(args, format);
	err = vdprintf(fd, format, args) < 0 ? last_error() : 0;
	va_end(args);
	close(fd);
	return err;
}

void tracefs_drain(struct trace_pipe *pipe, void (*take)(const char *line))
{
	ssize_t got;

	while (pipe->fd >= 0 && (got = read(pipe->fd, pipe->chars + pipe->len,
					    sizeof(pipe->chars) - 1 - pipe->len)) > 0) {
		char *line = pipe->chars, *end;

		pipe->chars[pipe->len + got] = '\0';
		for (; (end = strchr(line, '\n')); line = end + 1) {
			*end = '\0';
			take(line);
		}
		pipe->len = strlen(line);
		memmove(pipe->chars, line, pipe->len);
	}
}
