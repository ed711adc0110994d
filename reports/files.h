/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Writing output files so that a reader, or a crash, never meets half of one. */

#include <stdio.h>

#include "base/text.h"

/* Returns false if it has failed, with errno set. */
typedef bool file_writer(FILE *file, const void *contents);

/* These return 0, or a negative errno with the reason in @why. */
int make_parent_directories(const char *path, struct text *why);
int replace_file_by(const char *path, file_writer *writer, const void *contents, struct text *why);
int replace_file(const char *path, const struct text *text, struct text *why);

/* The same for the file @name in @directory. Writing makes the directories that it needs. */
int write_into(const char *directory, const char *name, const struct text *text, struct text *why);
int read_from(const char *directory, const char *name, size_t limit, struct text *bytes,
	      struct text *why);
void remove_from(const char *directory, const char *name);
