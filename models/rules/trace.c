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
	*entry = (struct trace_entry){
		.time = time, .kind = kind, .conn = conn, .mark = trace->mark
	};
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

void trace_free(struct trace *trace)
{
	for (size_t i = 0; i < trace->count; i++) {
		free(trace->entries[i].msg);
		free(trace->entries[i].text);
	}
	free(trace->entries);
	*trace = (struct trace){ 0 };
}
