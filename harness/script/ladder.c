// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A trace as text: the tester on the left, the device and its application on the right. */
#include "script/runner.h"

static void print_conn(struct text *out, const struct runner *runner, int conn)
{
	for (size_t i = 1; i < runner->scenario->conn_count; i++) {
		if (runner->conns[i].wire && runner->conns[i].wire->index == conn) {
			text_add(out, "%-7s", runner->scenario->conn_names[i]);
			return;
		}
	}
	if (conn == TRACE_NO_CONN || runner->session.tester.conn_count == 1)
		text_add(out, "%-7s", "");
	else
		text_add(out, "#%-6d", conn + 1);
}

void ladder_print(struct text *out, const struct runner *runner, nsec_t origin)
{
	static const char *const arrows[] = {
		[TRACE_TO_DEVICE] = "---->",	[TRACE_FROM_DEVICE] = "<----",
		[TRACE_CALL] = "    |  call",	[TRACE_RETURN] = "    |  done",
		[TRACE_EVENT] = "    |  event", [TRACE_LOG] = "    |  log",
		[TRACE_REMARK] = "    :",
	};
	const struct trace *trace = &runner->session.tester.trace;

	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_entry *entry = &trace->entries[i];

		text_add(out, "%8.3f  ", (double)(entry->time - origin) / SEC);
		print_conn(out, runner, entry->conn);
		text_add(out, " %s ", arrows[entry->kind]);
		if (entry->msg)
			wire_print(out, entry->msg, false);
		else
			text_add(out, "%.200s", entry->text);
		text_add(out, "\n");
	}
}
