// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/outdir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "reports/files.h"

#define MOST_PEERS 1000

static int lock_directory(struct outdir *outdir, struct error *error)
{
	outdir->fd = open(outdir->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (outdir->fd < 0)
		return error_set_errno(error, -errno, "cannot write into %s", outdir->path);
	/* Some network file systems have no locks, which is no reason to refuse them. */
	outdir->locked = !flock(outdir->fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
	if (outdir->locked)
		return 0;
	close(outdir->fd);
	return error_set(error, -EBUSY,
			 "cannot use %s: another run, another check or another campaign is running "
			 "there; wait for it, or give --out another directory",
			 outdir->path);
}

/* Returns a descriptor, or -EBUSY if a peer is writing the file. */
static int lock_file(const char *path, const char *name, int flags, struct error *error)
{
	int fd = open_in(path, name, flags, error);

	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
		return fd;
	close(fd);
	return error_set(error, -EBUSY, "cannot use %s: too many peers are running there", path);
}

/* A peer is one end of a connection, so the other end may well be at work in the same directory. */
static int lock_capture(struct outdir *outdir, struct error *error)
{
	outdir->fd = -EBUSY;
	for (int number = 1; outdir->fd == -EBUSY && number <= MOST_PEERS; number++) {
		free(outdir->capture);
		outdir->capture = number > 1 ? text_format("peer-%d.pcap", number)
					     : alloc_string(PEER_CAPTURE);
		outdir->fd = lock_file(outdir->path, outdir->capture, O_RDWR | O_CREAT, error);
	}
	outdir->locked = outdir->fd >= 0;
	/* Only the first peer clears, since a later one would take its partners' captures. */
	if (strcmp(outdir->capture, PEER_CAPTURE) != 0)
		json_object_clear(outdir->earlier);
	return outdir->locked ? 0 : outdir->fd;
}

int outdir_claim(struct outdir *outdir, const char *path, enum outdir_use use, const json_t *ids,
		 struct error *error)
{
	char *inside = text_format("%s/", path);
	int err;

	*outdir = (struct outdir){ path, use, .created = access(path, F_OK),
				   .earlier = json_object() };
	err = make_parent_directories(inside, error);
	free(inside);
	if (!err && use != OUTDIR_PEER)
		err = lock_directory(outdir, error);
	err = err ? err : own_files_find(path, use, ids, outdir->earlier, error);
	return err || use != OUTDIR_PEER ? err : lock_capture(outdir, error);
}

static int remove_file(const struct outdir *outdir, const char *name, struct error *error)
{
	struct error ignored;
	int held =
		outdir->use == OUTDIR_PEER ? lock_file(outdir->path, name, O_RDWR, &ignored) : -1;
	int err = held == -EBUSY ? 0 : remove_from(outdir->path, name);
	char *parent = alloc_string(name), *slash;

	if (held >= 0)
		close(held);
	/* Its directories go with the last file in them. */
	for (bool gone = !err; gone && (slash = strrchr(parent, '/'));) {
		*slash = '\0';
		gone = !remove_from(outdir->path, parent);
	}
	free(parent);
	if (!err || err == -ENOENT)
		return 0;
	return error_set_errno(error, err, "cannot remove %s/%s", outdir->path, name);
}

int outdir_clear(struct outdir *outdir, bool resuming, struct error *error)
{
	const char *name;
	json_t *resumable;

	if (outdir->capture && ftruncate(outdir->fd, 0))
		return error_set_errno(error, -errno, "cannot write %s/%s", outdir->path,
				       outdir->capture);
	json_object_foreach(outdir->earlier, name, resumable) {
		if ((resuming && json_is_true(resumable)) ||
		    (outdir->capture && !strcmp(name, outdir->capture)))
			continue;
		if (remove_file(outdir, name, error))
			return error->code;
	}
	json_object_clear(outdir->earlier);
	outdir->cleared = true;
	return 0;
}

void outdir_release(struct outdir *outdir)
{
	if (outdir->locked && outdir->capture && !lseek(outdir->fd, 0, SEEK_END))
		remove_from(outdir->path, outdir->capture);
	/* This fails unless the command has written nothing. */
	if (outdir->locked && outdir->created)
		rmdir(outdir->path);
	if (outdir->locked)
		close(outdir->fd);
	json_decref(outdir->earlier);
	free(outdir->capture);
	*outdir = (struct outdir){ 0 };
}

void outdir_discard(const char *path, enum outdir_use use)
{
	struct outdir outdir = { 0 };
	struct error ignored;

	if (!access(path, F_OK) && !outdir_claim(&outdir, path, use, NULL, &ignored))
		outdir_clear(&outdir, false, &ignored);
	outdir_release(&outdir);
}
