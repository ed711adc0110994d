/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Writing output files so that a reader, or a crash, never meets half of one. */

#include <stdio.h>

#include "base/text.h"
#include "os/error.h"

/* Returns 0 or a negative errno. It need not check its writes to @file. */
typedef int file_writer(FILE *file, const void *contents);

int make_parent_directories(const char *path, struct error *error);
int replace_file_by(const char *path, file_writer *writer, const void *contents,
		    struct error *error);
int replace_file(const char *path, const struct text *text, struct error *error);

/* The same for the file @name in @directory. Writing makes the directories that it needs. */
int write_into(const char *directory, const char *name, const struct text *text,
	       struct error *error);
int read_from(const char *directory, const char *name, size_t limit, struct text *bytes,
	      struct error *error);
void remove_from(const char *directory, const char *name);
