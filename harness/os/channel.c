// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "os/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define LENGTH_SIZE 4
#define LONGEST_FRAME 0x20000
#define MAX_UNSENT ((size_t)16 << 20)

int channel_open_pair(struct channel *channel, int *theirs)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return -errno;
	channel->fd = pair[0];
	*theirs = pair[1];
	return 0;
}

static void flush(struct channel *channel)
{
	struct text *unsent = &channel->unsent;
	ssize_t len = unsent->len ? send(channel->fd, unsent->chars, unsent->len,
					 MSG_DONTWAIT | MSG_NOSIGNAL)
				  : 0;

	if (len > 0)
		text_drop_front(unsent, len);
}

void channel_send(struct channel *channel, const void *bytes, size_t len)
{
	if (channel->unsent.len <= MAX_UNSENT)
		text_add_raw(&channel->unsent, bytes, len);
	flush(channel);
}

void channel_send_frame(struct channel *channel, const uint8_t *frame, size_t len)
{
	uint8_t length[LENGTH_SIZE];

	if (channel->unsent.len > MAX_UNSENT)
		return;
	store_be(length, sizeof(length), len);
	text_add_raw(&channel->unsent, length, sizeof(length));
	text_add_raw(&channel->unsent, frame, len);
	flush(channel);
}

struct pollfd channel_watch(const struct channel *channel)
{
	return (struct pollfd){ channel->fd, channel->unsent.len ? POLLIN | POLLOUT : POLLIN, 0 };
}

int channel_serve(struct channel *channel, char *block, size_t size)
{
	ssize_t len;

	flush(channel);
	len = recv(channel->fd, block, size, MSG_DONTWAIT);
	if (len <= 0)
		return len < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -EPIPE;
	return (int)len;
}

int channel_serve_frames(struct channel *channel, frame_handler *on_frame, void *owner)
{
	char block[16384];
	int got = channel_serve(channel, block, sizeof(block));
	const uint8_t *bytes;
	size_t used = 0;

	if (got <= 0)
		return got;
	text_add_raw(&channel->frames, block, got);
	bytes = (const uint8_t *)channel->frames.chars;
	while (channel->frames.len - used >= LENGTH_SIZE) {
		size_t len = load_be(bytes + used, LENGTH_SIZE);

		if (len > LONGEST_FRAME)
			return -EMSGSIZE;
		if (channel->frames.len - used - LENGTH_SIZE < len)
			break;
		on_frame(owner, bytes + used + LENGTH_SIZE, len);
		used += LENGTH_SIZE + len;
	}
	text_drop_front(&channel->frames, used);
	return got;
}

void channel_close(struct channel *channel)
{
	if (channel->fd >= 0)
		close(channel->fd);
	text_free(&channel->unsent);
	text_free(&channel->frames);
	channel->fd = -1;
}
