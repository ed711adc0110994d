/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A stream socket that never blocks its writer, and Ethernet frames on one, each behind its length.
 */

#include <poll.h>

#include "base/text.h"

struct channel {
	int fd;
	struct text unsent;
	struct text frames; /* received; the last may be incomplete */
};

/* Makes a connected pair, and gives the far end in @theirs. Returns 0 or a negative errno. */
int channel_open_pair(struct channel *channel, int *theirs);

/* Both drop what does not fit behind 16 MiB that the reader has not taken. */
void channel_send(struct channel *channel, const void *bytes, size_t len);
void channel_send_frame(struct channel *channel, const uint8_t *frame, size_t len);

struct pollfd channel_watch(const struct channel *channel);

/* Sends what is waiting, and reads. Returns the length read, perhaps 0, or -EPIPE at the end. */
int channel_serve(struct channel *channel, char *block, size_t size);

typedef void frame_handler(void *owner, const uint8_t *frame, size_t len);

/* The same, handing each whole frame to @on_frame. Also returns -EMSGSIZE. */
int channel_serve_frames(struct channel *channel, frame_handler *on_frame, void *owner);
void channel_close(struct channel *channel);
