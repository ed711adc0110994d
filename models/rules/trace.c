// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rules/trace.h"

#include <stdlib.h>

#include "base/alloc.h"

static struct trace_entry *add(struct trace *trace, nsec_t time, enum trace_kind kind, int conn)
{
	struct trace_entry *entry;

	if (trace->count == TRACE_MAX_ENTRIES) {
		trace->overflowed = true;
		return NULL;
	}
	entry = ARRAY_PUSH(trace->entries, trace->count);
	*entry = (struct trace_entry){ .time = time, .kind = kind, .conn = conn };
	return entry;
}

const struct wire_msg *trace_add_message(struct trace *trace, nsec_t time, enum trace_kind kind,
					 int conn, const struct wire_msg *msg)
{
	struct trace_entry *entry = add(trace, time, kind, conn);

	if (!entry)
		return NULL;
	entry->msg = alloc_copy(msg, sizeof(*msg));
	return entry->msg;
}

void trace_add_text(struct trace *trace, nsec_t time, enum trace_kind kind, int conn,
		    const char *text)
{
	struct trace_entry *entry = add(trace, time, kind, conn);

	if (entry)
		entry->text = alloc_string(text);
}

static bool matches(const struct trace_entry *entry, int conn, enum trace_kind kind,
		    enum wire_type type)
{
	return entry->conn == conn && entry->kind == kind && entry->msg->type == type;
}

const struct wire_msg *trace_next_message(const struct trace *trace, size_t *position, int conn,
					  enum trace_kind kind, enum wire_type type)
{
	while (*position < trace->count) {
		const struct trace_entry *entry = &trace->entries[(*position)++];

		if (matches(entry, conn, kind, type))
			return entry->msg;
	}
	return NULL;
}

const struct wire_msg *trace_first_message(const struct trace *trace, int conn,
					   enum trace_kind kind, enum wire_type type)
{
	size_t position = 0;

	return trace_next_message(trace, &position, conn, kind, type);
}

const struct wire_msg *trace_last_message(const struct trace *trace, int conn, enum trace_kind kind,
					  enum wire_type type)
{
	for (size_t i = trace->count; i-- > 0;)
		if (matches(&trace->entries[i], conn, kind, type))
			return trace->entries[i].msg;
	return NULL;
}

void trace_free(struct trace *trace)
{
	for (size_t i = 0; i < trace->count; i++) {
		free(trace->entries[i].msg);
		free(trace->entries[i].text);
	}
	free(trace->entries);
	*trace = (struct trace){ 0 };
}
