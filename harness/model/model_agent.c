// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/model_agent.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"

struct model_binding *model_agent_find(const struct model_agent *agent, int64_t number)
{
	for (size_t i = 0; i < agent->binding_count; i++)
		if (agent->bindings[i].number == number)
			return &agent->bindings[i];
	return NULL;
}

int64_t model_agent_number(const struct model_agent *agent, const void *id)
{
	for (size_t i = 0; i < agent->binding_count; i++)
		if (agent->bindings[i].id == id)
			return agent->bindings[i].number;
	return -1;
}

void model_agent_bind(struct model_agent *agent, int64_t number, void *id)
{
	*ARRAY_PUSH(agent->bindings, agent->binding_count) = (struct model_binding){ number, id };
}

void model_agent_destroy(struct model_agent *agent, struct model_binding *binding)
{
	if (agent->libibcm)
		ibcm_destroy_id(binding->id);
	else
		rdmacm_destroy_id(binding->id);
	*binding = agent->bindings[--agent->binding_count];
}

static int make_call(struct rdmacm_id *id, enum rdmacm_call call, const struct line *line)
{
	uint8_t data[LINE_MAX_DATA];
	int len = line_bytes(line, call == RDMACM_POST_SEND ? "payload" : "private", data);
	const char *address = line_value(line, "address");
	struct rdmacm_params params = {
		.address.port = line_number(line, "port", 0),
		.data = data,
		.len = len,
		.responder_resources = line_number(line, "responder_resources", 0),
		.initiator_depth = line_number(line, "initiator_depth", 0),
		.retry_count = line_number(line, "retry_count", 0),
		.rnr_retry_count = line_number(line, "rnr_retry_count", 0),
		.backlog = line_number(line, "backlog", 0),
		.ack_timeout = line_number(line, "ack_timeout", 0),
		.without_qp = !line_number(line, "qp", 1),
	};

	if (len < 0 || (address && ip_addr_parse(&params.address.addr, address)))
		return -EINVAL;
	return rdmacm_call(id, call, &params);
}

static int query(const struct rdmacm_id *id, struct text *answer)
{
	const struct qp_attributes *qp = rdmacm_qp(id);

	if (!qp)
		return -EINVAL;
	text_add(answer, " state=%d qpn=%u peer_qpn=%u send_psn=%u receive_psn=%u ird=%u ord=%u",
		 qp->state, qp->number, qp->peer_number, qp->send_psn, qp->receive_psn, qp->ird,
		 qp->ord);
	text_add(answer, " flushed=%d", qp->state == QP_ERROR);
	return 0;
}

static int call_on_id(struct model_agent *agent, const struct line *line, struct text *answer)
{
	int64_t number = line_number(line, "id", -1);
	const char *verb = line_command(line);
	struct model_binding *binding;
	enum rdmacm_call call = rdmacm_call_named(verb);

	if (call == RDMACM_LISTEN || call == RDMACM_CONNECT) {
		if (model_agent_find(agent, number))
			return -EBADF;
		model_agent_bind(agent, number, rdmacm_create_id(&agent->cm, NULL));
	}
	binding = model_agent_find(agent, number);
	if (!binding)
		return -EBADF;
	if (call < RDMACM_CALL_COUNT)
		return make_call(binding->id, call, line);
	if (!strcmp(verb, "query"))
		return query(binding->id, answer);
	if (strcmp(verb, "destroy") != 0)
		return -EOPNOTSUPP;
	model_agent_destroy(agent, binding);
	return 0;
}

static int call_on_device(struct model_agent *agent, const char *verb, struct text *answer)
{
	size_t ids = 0, qps = 0;

	for (const struct rdmacm_id *id = agent->cm.ids; id; id = id->next, ids++)
		qps += id->has_qp;
	for (const struct iwcm_qp *qp = agent->cm.iw.qps; qp; qp = qp->next)
		qps++;

	if (!strcmp(verb, "describe"))
		text_add(answer, " name=model guid=0x%" PRIx64 " max_ird=%d max_ord=%d",
			 agent->cm.ib.guid, RDMACM_MAX_DEPTH, RDMACM_MAX_DEPTH);
	else if (!strcmp(verb, "resources"))
		text_add(answer, " cm_id=%zu qp=%zu", ids, qps);
	else if (!strcmp(verb, "reset"))
		while (agent->binding_count)
			model_agent_destroy(agent, agent->bindings);
	else if (!strcmp(verb, "replug"))
		rdmacm_remove_device(&agent->cm);
	else if (strcmp(verb, "sync") != 0 && strcmp(verb, "ping") != 0)
		return -EOPNOTSUPP;
	return 0;
}

void model_agent_call(struct model_agent *agent, const char *chars)
{
	struct text answer = { 0 };
	struct line line;
	int err = line_parse(&line, chars);

	model_agent_report(agent);
	if (!err && line_value(&line, "id"))
		err = (agent->libibcm ? model_libibcm_call : call_on_id)(agent, &line, &answer);
	else if (!err)
		err = call_on_device(agent, line_command(&line), &answer);
	text_add(&agent->output, "done tag=%" PRId64 " error=%d%s\n", line_number(&line, "tag", 0),
		 -err, text_str(&answer));
	text_free(&answer);
}

void model_agent_report(struct model_agent *agent)
{
	struct text *out = &agent->output;
	struct rdmacm_event event;

	while (rdmacm_next_event(&agent->cm, &event)) {
		if (event.listener)
			model_agent_bind(agent, AGENT_FIRST_CHILD_ID + agent->next_child++,
					 event.id);
		text_add(out, "event id=%" PRId64 " type=%s", model_agent_number(agent, event.id),
			 rdmacm_event_name(event.type));
		if (event.type != RDMACM_RECEIVED)
			text_add(out, " status=%d responder_resources=%u initiator_depth=%u",
				 event.status, event.responder_resources, event.initiator_depth);
		if (event.listener)
			text_add(out, " listener=%" PRId64 " peer_port=%u",
				 model_agent_number(agent, event.listener), event.id->remote.port);
		text_add(out, " %s=", event.type == RDMACM_RECEIVED ? "payload" : "private");
		text_add_hex(out, event.data, MIN(event.len, LINE_MAX_DATA));
		text_add(out, "\n");
	}
}

void model_agent_free(struct model_agent *agent)
{
	rdmacm_free(&agent->cm);
	text_free(&agent->output);
	free(agent->bindings);
}
