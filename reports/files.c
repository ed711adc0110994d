// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "syntax/source.h"

#define AS_DIRECTORY (O_PATH | O_DIRECTORY | O_CLOEXEC)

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

/* Closes @fd, which may be a failed open()'s result. */
static int write_whole(int fd, file_writer *writer, const void *contents)
{
	FILE *file;
	int err;

	if (fd < 0)
		return -errno;
	file = alloc_check(fdopen(fd, "w"));
	err = writer(file, contents);
	if (!err && ferror(file))
		err = -errno;
	return fclose(file) && !err ? -errno : err;
}

/* The file keeps its mode. */
static int replace_at(int parent, const char *name, file_writer *writer, const void *contents)
{
	char *draft = text_format("%s.%d.new", name, (int)getpid());
	struct stat old;
	int err;

	unlinkat(parent, draft, 0);
	err = write_whole(openat(parent, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666),
			  writer, contents);
	if (!err && !fstatat(parent, name, &old, AT_SYMLINK_NOFOLLOW) && S_ISREG(old.st_mode) &&
	    fchmodat(parent, draft, old.st_mode & 07777, 0))
		err = -errno;
	if (!err && renameat(parent, draft, parent, name))
		err = -errno;
	if (err)
		unlinkat(parent, draft, 0);
	free(draft);
	return err;
}

static int write_text(FILE *file, const void *contents)
{
	const struct text *text = contents;

	return fwrite(text_str(text), 1, text->len, file) == text->len ? 0 : -errno;
}

int replace_file(const char *path, const struct text *text, struct error *error)
{
	/* A link stays a link. */
	char *real = realpath(path, NULL);
	struct stat old;
	int err = !stat(path, &old) && !S_ISREG(old.st_mode)
			  ? write_whole(open(path, O_WRONLY | O_CLOEXEC), write_text, text)
			  : replace_at(AT_FDCWD, real ? real : path, write_text, text);

	free(real);
	return err ? error_set_errno(error, err, "cannot write %s", path) : 0;
}

static const char *last_part(const char *name)
{
	return strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
}

/* Closes @parent. Returns a descriptor or a negative errno. */
static int descend(int parent, const char *part, bool create)
{
	struct stat status;
	int fd;

	if (!strcmp(part, ".."))
		fd = -EINVAL;
	else if ((create && mkdirat(parent, part, 0777) && errno != EEXIST) ||
		 (fd = openat(parent, part, AS_DIRECTORY | O_NOFOLLOW)) < 0)
		fd = -errno;
	if (fd == -ENOTDIR && !fstatat(parent, part, &status, AT_SYMLINK_NOFOLLOW) &&
	    !S_ISREG(status.st_mode))
		fd = -ELOOP;
	close(parent);
	return fd;
}

/* The subdirectory that holds @name: a descriptor or a negative errno. */
static int open_parent(const char *directory, const char *name, bool create)
{
	char *parts = alloc_copy(name, last_part(name) - name), *rest;
	int fd = open(directory, AS_DIRECTORY);

	fd = fd < 0 ? -errno : fd;
	for (char *part = strtok_r(parts, "/", &rest); part && fd >= 0;
	     part = strtok_r(NULL, "/", &rest))
		fd = descend(fd, part, create);
	free(parts);
	return fd;
}

static int explain(int err, const char *doing, const char *directory, const char *name,
		   struct error *error)
{
	if (err == -ELOOP)
		return error_set(
			error, err,
			"%s%s/%s: not a regular file, or behind a symbolic link, which rdmadrill "
			"does not follow",
			doing, directory, name);
	return err < 0 ? error_set_errno(error, err, "%s%s/%s", doing, directory, name) : err;
}

/* Closes @parent, if that is a descriptor, and returns @err. */
static int leave(int parent, int err)
{
	if (parent >= 0)
		close(parent);
	return err;
}

static int check_regular(int parent, const char *name)
{
	struct stat status;

	if (parent < 0)
		return parent;
	if (fstatat(parent, last_part(name), &status, AT_SYMLINK_NOFOLLOW))
		return -errno;
	return S_ISREG(status.st_mode) ? 0 : -ELOOP;
}

int open_in(const char *directory, const char *name, int flags, struct error *error)
{
	int parent = open_parent(directory, name, flags & O_CREAT);
	int fd = check_regular(parent, name);

	if (parent >= 0 && (!fd || fd == -ENOENT)) {
		/* The flags hold even if the file has just been swapped for something else. */
		fd = openat(parent, last_part(name),
			    flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
		fd = fd < 0 ? -errno : fd;
	}
	return explain(leave(parent, fd), "", directory, name, error);
}

bool exists_in(const char *directory, const char *name)
{
	int parent = open_parent(directory, name, false);

	return !leave(parent, check_regular(parent, name));
}

int make_parents_in(const char *directory, const char *name, struct error *error)
{
	int parent = open_parent(directory, name, true);

	return explain(leave(parent, parent < 0 ? parent : 0), "cannot write ", directory, name,
		       error);
}

int write_into_by(const char *directory, const char *name, file_writer *writer,
		  const void *contents, struct error *error)
{
	int parent = open_parent(directory, name, true);
	int err = parent < 0 ? parent : replace_at(parent, last_part(name), writer, contents);

	return explain(leave(parent, err), "cannot write ", directory, name, error);
}

int write_into(const char *directory, const char *name, const struct text *text,
	       struct error *error)
{
	return write_into_by(directory, name, write_text, text, error);
}

int read_from(const char *directory, const char *name, size_t limit, struct text *bytes,
	      struct error *error)
{
	int fd = open_in(directory, name, O_RDONLY, error), err;
	char *path;

	if (fd < 0)
		return fd;
	path = text_format("%s/%s", directory, name);
	err = read_open_file(fd, path, limit, bytes, error);
	free(path);
	return err;
}

int read_json_from(const char *directory, const char *name, size_t limit, int format, json_t **json,
		   struct error *error)
{
	char *path = text_format("%s/%s", directory, name);
	struct text bytes = { 0 };
	int err = read_from(directory, name, limit, &bytes, error);

	*json = NULL;
	err = err ? err : json_parse(&bytes, path, format, json, error);
	text_free(&bytes);
	free(path);
	return err;
}

int rename_in(const char *directory, const char *name, const char *new_name, struct error *error)
{
	int parent = open_parent(directory, name, false), err = parent;

	if (parent >= 0)
		err = renameat(parent, last_part(name), parent, last_part(new_name)) ? -errno : 0;
	err = leave(parent, err);
	return err == -ENOENT ? err : explain(err, "cannot write ", directory, new_name, error);
}

int remove_from(const char *directory, const char *name)
{
	int parent = open_parent(directory, name, false), err = parent;

	if (parent >= 0)
		err = unlinkat(parent, last_part(name), 0) ? -errno : 0;
	if (err == -EISDIR)
		err = unlinkat(parent, last_part(name), AT_REMOVEDIR) ? -errno : 0;
	return leave(parent, err);
}
