// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/events.h"

#include "base/alloc.h"

void events_add_route(struct runner *runner, int64_t id, int conn)
{
	*ARRAY_PUSH(runner->routes, runner->route_count) = (struct route){ id, conn };
}

static bool is_named_by(const struct tester_conn *conn, const struct line *request)
{
	return conn->ib.self.port == (uint64_t)line_number(request, "peer_port", -1) ||
	       conn->ib.self.id == (uint64_t)line_number(request, "remote_id", -1);
}

/* A request that names none of ours is still news to the connection that spoke last. */
static int requesting_conn(const struct tester *tester, const struct line *request)
{
	const struct tester_conn *best = NULL;

	for (size_t i = 0; i < tester->conn_count; i++) {
		const struct tester_conn *conn = tester->conns[i];
		int better = best ? is_named_by(conn, request) - is_named_by(best, request) : 1;

		if (better > 0 || (!better && conn->last_use > best->last_use))
			best = conn;
	}
	return best ? best->index : TRACE_NO_CONN;
}

static int conn_with_id(const struct runner *runner, int64_t id)
{
	int index = TRACE_NO_CONN;

	for (size_t i = 0; i < runner->route_count; i++)
		if (runner->routes[i].id == id)
			index = runner->routes[i].conn;
	return index;
}

void events_take(void *owner, const struct line *event)
{
	struct runner *runner = owner;
	struct tester *tester = &runner->session.tester;
	struct record record = { .time = tester->host.now,
				 .line = event,
				 .keys = runner->scenario->api->event_keys };
	int64_t id = line_number(event, "id", NO_ID);
	int index, type = event_type_find(record_type(&record));

	if (tester->trace.overflowed || !record_type(&record))
		return;
	/* A request that the device has sent to itself goes to its listener's connection. */
	if (type >= 0 && EVENT(type) & EVENT_REQUESTS)
		events_add_route(
			runner, id,
			line_number(event, "looped", 0)
				? conn_with_id(runner, line_number(event, "listener", NO_ID))
				: requesting_conn(tester, event));
	index = conn_with_id(runner, id);
	runner_trace(runner, TRACE_EVENT, index, &record);

	for (size_t i = 0; i < runner->scenario->conn_count; i++) {
		struct run_conn *conn = &runner->conns[i];

		if (!conn->wire || conn->wire->index != index)
			continue;
		record.line = runner_keep(runner, event);
		*ARRAY_PUSH(conn->events, conn->event_count) = record;
	}
}
