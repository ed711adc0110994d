/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A trace: time-stamped messages, calls and events, in the order in which they were seen. */

#include "wire/wire.h"

#define TRACE_MAX_ENTRIES 20000
#define TRACE_NO_CONN (-1)

enum trace_kind {
	TRACE_TO_DEVICE,
	TRACE_FROM_DEVICE,
	TRACE_CALL,
	TRACE_RETURN,
	TRACE_EVENT,
	TRACE_LOG, /* a line of the device's kernel log */
	TRACE_REMARK,
};

struct trace_entry {
	nsec_t time;
	enum trace_kind kind;
	int conn;
	size_t mark;
	struct wire_msg *msg; /* for the first two kinds */
	char *text;	      /* for the others */
};

struct trace {
	struct trace_entry *entries;
	size_t count;
	size_t mark;	 /* the owner's, and copied into each new entry */
	bool overflowed; /* entries were lost, so nothing can be judged from here on */
};

/* Returns the trace's own copy of @msg, which lasts as long as the trace, or NULL if it is full. */
const struct wire_msg *trace_add_message(struct trace *trace, nsec_t time, enum trace_kind kind,
					 int conn, const struct wire_msg *msg);
void trace_add_text(struct trace *trace, nsec_t time, enum trace_kind kind, int conn,
		    const char *text);

void trace_free(struct trace *trace);
