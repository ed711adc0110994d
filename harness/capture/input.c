// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/input.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"

#define BLOCK_SIZE (1 << 16)

/*
 * The bytes pass through zlib and then libarchive, and each leaves alone what it does not know.
 * libarchive knows gzip too, but drops the last 64 KiB of a file that is cut short.
 */
struct capture_input {
	gzFile file;
	struct archive *archive;
	bool is_pipe, is_empty, at_end, cut_short;
	FILE *spool;
	size_t spooled;
	char spool_path[32];
	uint8_t block[BLOCK_SIZE];
};

static void drop_spool(struct capture_input *input)
{
	if (input->spool)
		fclose(input->spool);
	input->spool = NULL;
}

static la_ssize_t read_block(struct archive *archive, void *owner, const void **block)
{
	struct capture_input *input = owner;
	int len = gzread(input->file, input->block, sizeof(input->block)), code = Z_OK;
	const char *message = len > 0 ? "" : gzerror(input->file, &code);

	*block = input->block;
	input->at_end = !len;
	input->cut_short |= code == Z_BUF_ERROR;
	if (len < 0)
		archive_set_error(archive, EINVAL, "%s",
				  code == Z_ERRNO	  ? strerror(errno)
				  : strrchr(message, ':') ? strrchr(message, ':') + 2
							  : message);
	if (len > 0 && input->spool &&
	    ((input->spooled += len) > CAPTURE_MAX_SPOOLED ||
	     !fwrite(input->block, len, 1, input->spool)))
		drop_spool(input);
	return len;
}

static int fail(const struct capture_input *input, struct error *error)
{
	const char *message = archive_error_string(input->archive);
	/* libarchive has no code for it, and some of its filters have no words either. */
	bool truncated = input->at_end && (!message || strcasestr(message, "truncated") ||
					   strcasestr(message, "no progress"));

	/* That is no fault of the capture's. Only the words tell it for zlib and some filters. */
	if (archive_errno(input->archive) == ENOMEM || (message && strcasestr(message, "memory")))
		alloc_check(NULL);
	return error_set(error, truncated ? -ENODATA : -EINVAL, "%s",
			 message ? message : "its compression is damaged");
}

static int open_archive(struct capture_input *input, struct error *error)
{
	/* Not all filters, since the others would start a program on untrusted bytes. */
	static int (*const supports[])(struct archive *) = {
		archive_read_support_filter_bzip2, archive_read_support_filter_compress,
		archive_read_support_filter_lz4,   archive_read_support_filter_lzip,
		archive_read_support_filter_lzma,  archive_read_support_filter_xz,
		archive_read_support_filter_zstd,  archive_read_support_format_empty,
		archive_read_support_format_raw,
	};
	struct archive_entry *entry;
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(supports); i++)
		supports[i](input->archive);
	status = archive_read_open(input->archive, input, NULL, read_block, NULL);
	if (status == ARCHIVE_OK)
		status = archive_read_next_header(input->archive, &entry);
	input->is_empty = status == ARCHIVE_EOF;
	return status < ARCHIVE_OK ? fail(input, error) : 0;
}

int capture_input_open(const char *path, struct capture_input **input, struct error *error)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC), err;
	struct capture_input *opened;
	struct stat status;

	if (fd < 0)
		return error_set(error, -EINVAL, "%s", strerror(errno));
	opened = alloc_zeroed(sizeof(*opened));
	opened->is_pipe = is_stdin || fstat(fd, &status) || !S_ISREG(status.st_mode);
	opened->spool = opened->is_pipe ? tmpfile() : NULL;
	opened->file = alloc_check(gzdopen(fd, "rb"));
	opened->archive = alloc_check(archive_read_new());
	gzbuffer(opened->file, BLOCK_SIZE / 2);
	err = open_archive(opened, error);
	if (err)
		capture_input_close(opened);
	else
		*input = opened;
	return err;
}

int capture_input_read(void *owner, struct span *block, struct error *error)
{
	struct capture_input *input = owner;
	const void *bytes = NULL;
	la_int64_t offset;
	int status = input->is_empty ? ARCHIVE_EOF
				     : archive_read_data_block(input->archive, &bytes, &block->len,
							       &offset);

	block->bytes = bytes;
	if (status == ARCHIVE_OK)
		return 0;
	block->len = 0;
	if (status != ARCHIVE_EOF)
		return fail(input, error);
	return input->cut_short ? error_set(error, -ENODATA, "it ends too soon") : 0;
}

bool capture_input_is_pipe(const struct capture_input *input)
{
	return input->is_pipe;
}

const char *capture_input_spool(struct capture_input *input)
{
	if (!input->spool || fflush(input->spool))
		return NULL;
	snprintf(input->spool_path, sizeof(input->spool_path), "/proc/self/fd/%d",
		 fileno(input->spool));
	return input->spool_path;
}

void capture_input_close(struct capture_input *input)
{
	archive_read_free(input->archive);
	gzclose(input->file);
	drop_spool(input);
	free(input);
}
