// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Collects what the agent's probes have seen of an iWARP driver, for the audit. */
#include "base/alloc.h"
#include "exec/session.h"

#define MAX_PROBES 100000

bool session_start_probes(struct session *session)
{
	const struct line *reply;

	if (!session->target->trace_call)
		return true;
	reply = session_await_or_hang(
		session, agent_client_call(&session->agent, "%s", session->target->trace_call),
		"setting probes");
	if (reply && line_number(reply, "error", 0))
		agent_client_explain_trace(reply, &session->error);
	return !session_has_ended(session);
}

void session_take_probe(struct session *session, const struct line *line)
{
	const char *name = line_value(line, "point");
	struct iwcm_probe probe = { .order = line_number(line, "order", 0),
				    .thread = line_number(line, "thread", 0),
				    .object = line_number(line, "object", 0),
				    .value = (int32_t)line_number(line, "value", 0),
				    .event = line_number(line, "event", 0) };

	while (probe.point < IWCM_AT_LOSS &&
	       (!name || strcmp(name, iwcm_probe_point_name(probe.point)) != 0))
		probe.point++;
	if (session->probe_count == MAX_PROBES)
		probe.point = IWCM_AT_LOSS;
	if (probe.point == IWCM_AT_LOSS)
		probe.order =
			session->probe_count ? session->probes[session->probe_count - 1].order : 0;
	if (session->probe_count <= MAX_PROBES)
		*ARRAY_PUSH(session->probes, session->probe_count) = probe;
}
