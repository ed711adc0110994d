// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "syntax/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

#define UTF8_MARK "\xef\xbb\xbf"

/* Closes @fd. */
static int read_to_end(int fd, size_t limit, struct text *bytes)
{
	FILE *file = alloc_check(fdopen(fd, "rb"));
	char block[4096];
	size_t len;
	int err;

	while (bytes->len <= limit && (len = fread(block, 1, sizeof(block), file)))
		text_add_raw(bytes, block, len);
	err = ferror(file) ? -errno : 0;
	fclose(file);
	return bytes->len > limit ? -EFBIG : err;
}

int read_file(const char *path, size_t limit, struct text *bytes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : read_to_end(fd, limit, bytes);
}

static int explain_read_error(const char *path, size_t limit, int err, struct error *error)
{
	if (err == -EFBIG)
		return error_set(error, err, "%s: larger than the limit of %zu bytes", path, limit);
	return error_set_errno(error, err, "%s", path);
}

int read_open_file(int fd, const char *path, size_t limit, struct text *bytes, struct error *error)
{
	struct stat file;
	int err = fstat(fd, &file)		 ? -errno
		  : !S_ISREG(file.st_mode)	 ? -EINVAL
		  : (size_t)file.st_size > limit ? -EFBIG
						 : 0;

	if (err)
		close(fd);
	else
		err = read_to_end(fd, limit, bytes);
	if (err == -EINVAL)
		return error_set(error, err, "%s: not a regular file", path);
	return err ? explain_read_error(path, limit, err, error) : 0;
}

int read_regular_file(const char *path, size_t limit, struct text *bytes, struct error *error)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	return fd < 0 ? error_set_errno(error, -errno, "%s", path)
		      : read_open_file(fd, path, limit, bytes, error);
}

static bool starts_with(const struct text *text, const char *mark)
{
	return !strncmp(text_str(text), mark, strlen(mark));
}

/* What Windows editors call "Unicode". Bytes that do not convert are left as they are. */
static void convert_utf16(struct text *bytes)
{
	size_t left = bytes->len, size = 2 * left, room = size;
	char *utf8 = alloc_zeroed(size), *in = bytes->chars, *out = utf8;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter != -1) {
		if (iconv(converter, &in, &left, &out, &room) != (size_t)-1) {
			text_free(bytes);
			text_add_raw(bytes, utf8, size - room);
		}
		iconv_close(converter);
	}
	free(utf8);
}

static void split_lines(struct source *source)
{
	for (char *line = source->chars; *line;) {
		char *end = line + strcspn(line, "\r\n");

		*ARRAY_PUSH(source->lines, source->line_count) = line;
		line = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
		*end = '\0';
	}
}

int source_read(struct source *source, const char *path, struct error *error)
{
	struct text bytes = { 0 };
	int err = read_file(path, SOURCE_MAX_SIZE, &bytes);

	*source = (struct source){ .path = alloc_string(path) };
	if (starts_with(&bytes, "\xff\xfe") || starts_with(&bytes, "\xfe\xff"))
		convert_utf16(&bytes);
	if (starts_with(&bytes, UTF8_MARK))
		text_drop_front(&bytes, strlen(UTF8_MARK));

	if (err)
		explain_read_error(path, SOURCE_MAX_SIZE, err, error);
	else if (strlen(text_str(&bytes)) < bytes.len)
		err = error_set(error, -EILSEQ, "%s: not a text file: byte %zu is zero", path,
				strlen(text_str(&bytes)) + 1);
	source->chars = text_take(&bytes);
	if (!err)
		split_lines(source);
	return err;
}

void source_from_text(struct source *source, const char *name, const char *text)
{
	*source = (struct source){ .path = alloc_string(name), .chars = alloc_string(text) };
	split_lines(source);
}

void source_print(struct text *out, const struct source *source)
{
	for (size_t i = 0; i < source->line_count; i++)
		text_add(out, "%s\n", source->lines[i]);
}

void source_free(struct source *source)
{
	free(source->path);
	free(source->chars);
	free(source->lines);
	*source = (struct source){ 0 };
}
