// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "syntax/source.h"

int make_parent_directories(const char *path, struct error *error)
{
	char *parent = alloc_string(path);
	int err = 0;

	for (char *slash = parent; !err && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(parent, 0777) && errno != EEXIST) {
			err = -errno;
			error_set_errno(error, err, "cannot create the directory %s", parent);
		}
		*slash = '/';
	}
	free(parent);
	return err;
}

static int write_whole(const char *path, file_writer *writer, const void *contents)
{
	FILE *file = fopen(path, "we");
	int err;

	if (!file)
		return -errno;
	err = writer(file, contents);
	if (!err && ferror(file))
		err = -errno;
	return fclose(file) && !err ? -errno : err;
}

int replace_file_by(const char *path, file_writer *writer, const void *contents,
		    struct error *error)
{
	/* A link stays a link, and the file behind it keeps its mode. */
	char *real = realpath(path, NULL), *draft;
	struct stat old;
	bool exists = !stat(path, &old);
	int err;

	if (exists && !S_ISREG(old.st_mode)) {
		err = write_whole(path, writer, contents);
	} else {
		draft = text_format("%s.%d.new", real ? real : path, (int)getpid());
		err = write_whole(draft, writer, contents);
		if (!err && ((exists && chmod(draft, old.st_mode & 07777)) ||
			     rename(draft, real ? real : path)))
			err = -errno;
		if (err)
			unlink(draft);
		free(draft);
	}
	free(real);
	if (err)
		error_set_errno(error, err, "cannot write %s", path);
	return err;
}

static int write_text(FILE *file, const void *contents)
{
	const struct text *text = contents;

	return fwrite(text_str(text), 1, text->len, file) == text->len ? 0 : -errno;
}

int replace_file(const char *path, const struct text *text, struct error *error)
{
	return replace_file_by(path, write_text, text, error);
}

int write_into(const char *directory, const char *name, const struct text *text,
	       struct error *error)
{
	char *path = text_format("%s/%s", directory, name);
	int err = make_parent_directories(path, error);

	err = err ? err : replace_file(path, text, error);
	free(path);
	return err;
}

int read_from(const char *directory, const char *name, size_t limit, struct text *bytes,
	      struct error *error)
{
	char *path = text_format("%s/%s", directory, name);
	int err = read_regular_file(path, limit, bytes, error);

	free(path);
	return err;
}

void remove_from(const char *directory, const char *name)
{
	char *path = text_format("%s/%s", directory, name);

	unlink(path);
	free(path);
}
