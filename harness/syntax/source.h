/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A text file that a user wrote, split into lines whatever its encoding and line ends. */

#include "base/text.h"
#include "os/error.h"

#define SOURCE_MAX_SIZE ((size_t)1 << 20)

struct source {
	char *path;
	char *chars;
	char **lines;
	size_t line_count;
};

/* Adds any file's bytes to @bytes. Returns 0, -EFBIG beyond @limit, or another negative errno. */
int read_file(const char *path, size_t limit, struct text *bytes);

/* The same for a file that someone else may have made, so not a pipe. */
int read_regular_file(const char *path, size_t limit, struct text *bytes, struct error *error);

/* Its lines, each with a newline behind it. */
void source_print(struct text *out, const struct source *source);

/* Free @source even if this fails. */
int source_read(struct source *source, const char *path, struct error *error);
void source_from_text(struct source *source, const char *name, const char *text);
void source_free(struct source *source);
/* The same for a file that is open as @fd, which this closes. */
int read_open_file(int fd, const char *path, size_t limit, struct text *bytes, struct error *error);
