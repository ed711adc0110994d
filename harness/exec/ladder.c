// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A trace as JSON, and that as text: the tester on the left, the device on the right. */
#include "base/minmax.h"
#include "exec/runner.h"

#define LONGEST_TEXT 200

static const struct {
	const char *name, *arrow;
} kinds[] = {
	[TRACE_TO_DEVICE] = { "send", "---->" },     [TRACE_FROM_DEVICE] = { "recv", "<----" },
	[TRACE_CALL] = { "call", "    |  call" },    [TRACE_RETURN] = { "done", "    |  done" },
	[TRACE_EVENT] = { "event", "    |  event" }, [TRACE_LOG] = { "log", "    |  log" },
	[TRACE_REMARK] = { "remark", "    :" },
};

static json_t *conn_name(const struct runner *runner, int conn)
{
	for (size_t i = 1; i < runner->scenario->conn_count; i++)
		if (runner->conns[i].wire && runner->conns[i].wire->index == conn)
			return json_text(runner->scenario->conn_names[i]);
	if (conn == TRACE_NO_CONN || runner->session.tester.conn_count == 1)
		return NULL;
	return json_sprintf("#%d", conn + 1);
}

json_t *ladder_rung(enum trace_kind kind, const struct wire_msg *msg, const char *chars)
{
	struct text brief = { 0 }, full = { 0 };

	if (msg) {
		wire_print(&brief, msg, false);
		wire_print(&full, msg, true);
	} else {
		text_add(&brief, "%.*s", LONGEST_TEXT, chars);
	}
	return json_pack("{ss so so*}", "kind", kinds[kind].name, "text", json_take_text(&brief),
			 "fields", msg ? json_take_text(&full) : NULL);
}

json_t *ladder_of(const struct runner *runner, nsec_t origin)
{
	const struct trace *trace = &runner->session.tester.trace;
	json_t *ladder = json_array();

	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_entry *entry = &trace->entries[i];
		json_t *rung = ladder_rung(entry->kind, entry->msg, entry->text);

		json_put(rung, "microseconds", json_integer((entry->time - origin) / USEC));
		json_put(rung, "conn", conn_name(runner, entry->conn));
		json_put(rung, "line", json_integer((json_int_t)entry->mark));
		json_array_append_new(ladder, rung);
	}
	return ladder;
}

void ladder_print(struct text *out, const json_t *ladder, size_t first, size_t end)
{
	for (size_t i = first; i < MIN(end, json_array_size(ladder)); i++) {
		const json_t *rung = json_array_get(ladder, i);
		size_t kind = 0;

		while (kind < TRACE_REMARK && strcmp(kinds[kind].name, text_at(rung, "kind")) != 0)
			kind++;
		text_add(out, "%8.3f  %-7s %s %s\n", number_at(rung, "microseconds") / 1e6,
			 text_at(rung, "conn"), kinds[kind].arrow, text_at(rung, "text"));
	}
}
