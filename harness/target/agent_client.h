/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The harness's end of the agent protocol. */

#include "os/error.h"
#include "target/lines.h"
#include "target/link.h"

struct agent_client {
	struct link *link;
	/* Gets "event" and "log" lines. May be null. */
	void (*on_report)(void *owner, const struct line *line);
	void *owner;

	bool greeted;
	bool ping_pending;
	struct error error; /* the first line that made no sense */

	struct lines input;
	struct line **replies;
	size_t call_count, returned_count;
};

void agent_client_input(struct agent_client *client, const char *chars, size_t len);
void agent_client_ping(struct agent_client *client);

/* Sends a call and returns its tag, which is never 0. */
size_t agent_client_call(struct agent_client *client, const char *format, ...) PRINTF_LIKE(2, 3);

/* Null until the call has returned. The line lasts until it is forgotten. */
const struct line *agent_client_reply(const struct agent_client *client, size_t tag);
void agent_client_forget(struct agent_client *client, size_t tag);

/* Tags are then used again, so no call may be pending. */
void agent_client_forget_all(struct agent_client *client);
void agent_client_free(struct agent_client *client);

/* 0, or the negative errno with which the call has failed. */
int agent_client_error(const struct line *reply);
/* The same for the reply to `trace`, with what the user can do about it. */
int agent_client_check_trace(const struct line *reply, struct error *error);
/* Whether the frame is the datagram with which the agent answers `idle`. */
bool agent_client_is_idle_reply(const uint8_t *frame, size_t len);
