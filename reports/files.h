/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Reading and writing files so that a reader, or a crash, never meets half of one. */

#include <stdio.h>

#include "syntax/json.h"

/* What follows a file's name while it is being written, as a pattern. */
#define DRAFT_SUFFIX ".+([0-9]).new"

/* Returns 0 or a negative errno. It need not check its writes to @file. */
typedef int file_writer(FILE *file, const void *contents);

/* For a file that the user has named, which may be a link or a device. */
int make_parent_directories(const char *path, struct error *error);
int replace_file(const char *path, const struct text *text, struct error *error);

/*
 * The rest is for the file @name below @directory, which someone else may have made. These follow
 * no link in @name, and open only regular files. They return -ELOOP for anything else, and -ENOENT
 * if there is no such file. Writing makes the directories that it needs.
 */
int write_into(const char *directory, const char *name, const struct text *text,
	       struct error *error);
int write_into_by(const char *directory, const char *name, file_writer *writer,
		  const void *contents, struct error *error);
int read_from(const char *directory, const char *name, size_t limit, struct text *bytes,
	      struct error *error);
/* As json_read(). */
int read_json_from(const char *directory, const char *name, size_t limit, int format, json_t **json,
		   struct error *error);
/* Returns a descriptor. */
int open_in(const char *directory, const char *name, int flags, struct error *error);
bool exists_in(const char *directory, const char *name);
int make_parents_in(const char *directory, const char *name, struct error *error);
/* Both files are in the same subdirectory. */
int rename_in(const char *directory, const char *name, const char *new_name, struct error *error);
/* Takes an empty directory too. Returns 0 or a negative errno. */
int remove_from(const char *directory, const char *name);
