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

int make_parent_directories(const char *path, struct text *why)
{
	char *parent = alloc_string(path);
	int err = 0;

	for (char *slash = parent; !err && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(parent, 0777) && errno != EEXIST) {
			err = -errno;
			text_add(why, "cannot create the directory %s: %s", parent, strerror(-err));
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
	err = writer(file, contents) && !ferror(file) ? 0 : -errno;
	return fclose(file) && !err ? -errno : err;
}

int replace_file_by(const char *path, file_writer *writer, const void *contents, struct text *why)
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
		text_add(why, "cannot write %s: %s", path, strerror(-err));
	return err;
}

static bool write_text(FILE *file, const void *contents)
{
	const struct text *text = contents;

	return fwrite(text_str(text), 1, text->len, file) == text->len;
}

int replace_file(const char *path, const struct text *text, struct text *why)
{
	return replace_file_by(path, write_text, text, why);
}

int write_into(const char *directory, const char *name, const struct text *text, struct text *why)
{
	char *path = text_format("%s/%s", directory, name);
	int err = make_parent_directories(path, why);

	err = err ? err : replace_file(path, text, why);
	free(path);
	return err;
}

int read_from(const char *directory, const char *name, size_t limit, struct text *bytes,
	      struct text *why)
{
	char *path = text_format("%s/%s", directory, name);
	int err = read_regular_file(path, limit, bytes, why);

	free(path);
	return err;
}

void remove_from(const char *directory, const char *name)
{
	char *path = text_format("%s/%s", directory, name);

	unlink(path);
	free(path);
}
