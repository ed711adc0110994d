/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * Reading a call's arguments. The agent and the model share this file. It keeps track of the
 * values that have been read, so that a function which forgets a key cannot go unnoticed.
 */

#include <stdbool.h>

#include "line.h"

/* Which id a call is about. Each connection of a scenario has a listener and an id of its own. */
enum call_subject {
	CALL_NEW_LISTENER, /* it creates the listener */
	CALL_LISTENER,
	CALL_NEW_CONNECTION, /* it creates the id, and also gets the tester's address and port */
	CALL_CONNECTION,
	CALL_DEVICE, /* no id */
	CALL_NEW_ID, /* its own function creates the connection's id */
};

/* The agent reads the events of the first two. An id without a channel is synchronous. */
enum call_channel {
	CHANNEL_FIRST,
	CHANNEL_SECOND,
	CHANNEL_UNREAD,
	CHANNEL_NONE,
};

/* The interface of a link-local address. A higher number is the interface's own index. */
enum call_scope {
	SCOPE_NONE,
	SCOPE_DEVICE,
	SCOPE_SECOND,
};

struct arguments {
	const struct line *line;
	uint64_t read; /* a bit for each of the line's pairs */
};

static inline bool call_creates_id(enum call_subject subject)
{
	return subject == CALL_NEW_LISTENER || subject == CALL_NEW_CONNECTION ||
	       subject == CALL_NEW_ID;
}

/* For a key that is OPTIONAL. This does not count as reading its value. */
bool argument_is_given(const struct arguments *arguments, const char *key);
/* These give null, 0 and no bytes for a key that is absent. Bytes are as from line_bytes(). */
const char *argument_text(struct arguments *arguments, const char *key);
int64_t argument_number(struct arguments *arguments, const char *key);
int64_t argument_number_or(struct arguments *arguments, const char *key, int64_t otherwise);
int argument_bytes(struct arguments *arguments, const char *key, uint8_t bytes[LINE_MAX_DATA]);

#define CALL_NOTE_SIZE 80

/*
 * Holds a call that has succeeded against its row in calls.def. @note becomes " ignored=KEY" for an
 * argument that was given and not read, " undeclared=KEY" for a key of @answer that the row does
 * not give, and else empty.
 */
void call_check(const struct arguments *arguments, const char *answer, char note[CALL_NOTE_SIZE]);
