// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "os/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

/* The lock of its FILE protects it. */
struct stream {
	int fd, err;
	struct text pending; /* the start of a character whose end is still to come */
};

static struct stream output = { STDOUT_FILENO }, errors = { STDERR_FILENO };

static void write_all(struct stream *stream, const char *bytes, size_t len)
{
	for (size_t done = 0; done < len && !stream->err;) {
		ssize_t written = write(stream->fd, bytes + done, len - done);

		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ stream->fd, POLLOUT }, 1, -1);
		else if (errno != EINTR)
			stream->err = -errno;
	}
}

static void write_pending(struct stream *stream, size_t len)
{
	struct text visible = { 0 };

	text_add_visible(&visible, text_str(&stream->pending), len);
	text_drop_front(&stream->pending, len);
	write_all(stream, visible.chars, visible.len);
	text_free(&visible);
}

static ssize_t on_write(void *cookie, const char *bytes, size_t len)
{
	struct stream *stream = cookie;

	text_add_raw(&stream->pending, bytes, len);
	write_pending(stream, text_whole_characters(&stream->pending));
	return (ssize_t)len;
}

static FILE *open_stream(struct stream *stream, int buffering)
{
	FILE *file =
		alloc_check(fopencookie(stream, "w", (cookie_io_functions_t){ .write = on_write }));

	setvbuf(file, NULL, buffering, 0);
	return file;
}

void streams_guard(void)
{
	/* A closed one must go on failing, and not become the next file that is opened. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
	stdout = open_stream(&output, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
	stderr = open_stream(&errors, _IONBF);
}

void streams_write_raw(const char *bytes, size_t len)
{
	flockfile(stdout);
	fflush(stdout);
	write_all(&output, bytes, len);
	funlockfile(stdout);
}

int streams_finish(void)
{
	fflush(stdout);
	write_pending(&output, output.pending.len);
	write_pending(&errors, errors.pending.len);
	return output.err;
}
