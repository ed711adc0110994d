// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/agent.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "model/calls.h"
#include "model/libibcm_calls.h"

static int describe(struct model_request *request)
{
	text_add(&request->answer, " name=model guid=0x%" PRIx64 " max_ird=%d max_ord=%d",
		 request->agent->cm.ib.guid, RDMACM_MAX_DEPTH, RDMACM_MAX_DEPTH);
	return 0;
}

static int count_resources(struct model_request *request)
{
	const struct rdmacm *cm = &request->agent->cm;
	size_t ids = 0, qps = 0;

	for (const struct rdmacm_id *id = cm->ids; id; id = id->next, ids++)
		qps += id->has_qp;
	for (const struct iwcm_qp *qp = cm->iw.qps; qp; qp = qp->next)
		qps++;
	text_add(&request->answer, " cm_id=%zu qp=%zu", ids, qps);
	return 0;
}

static int reset(struct model_request *request)
{
	struct model_agent *agent = request->agent;

	while (agent->binding_count)
		model_id_destroy(agent, agent->bindings->id);
	return 0;
}

/* The events that were waiting have been reported before any command is run. */
static int only_reply(struct model_request *request)
{
	return 0;
}

/* The commands that the harness gives by itself. Those of scenarios are in agent/calls.def. */
static const struct model_command own_commands[] = {
	{ "describe", CALL_DEVICE, describe }, { "resources", CALL_DEVICE, count_resources },
	{ "reset", CALL_DEVICE, reset },       { "sync", CALL_DEVICE, only_reply },
	{ "ping", CALL_DEVICE, only_reply },   { 0 },
};

static const struct model_command *find_command(const struct model_agent *agent, const char *name)
{
	const struct model_command *const lists[] = { own_commands,
						      agent->libibcm ? model_libibcm_commands
								     : model_rdmacm_commands };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct model_command *command = lists[i]; command->name; command++)
			if (same_name(command->name, name))
				return command;
	return NULL;
}

static int run_request(struct model_request *request)
{
	const struct line *line = request->arguments.line;
	const struct model_command *command = find_command(request->agent, line_command(line));
	int64_t number = line_number(line, "id", -1);

	if (!command)
		return -EOPNOTSUPP;
	if (command->subject == CALL_DEVICE)
		return command->run(request);
	request->any_id = model_id_find(request->agent, number);
	if (call_creates_id(command->subject)) {
		if (request->any_id || number < 0 || number >= AGENT_FIRST_CHILD_ID)
			return -EBADF;
		request->any_id = model_id_create(request->agent, number);
	}
	return request->any_id ? command->run(request) : -EBADF;
}

void model_agent_call(struct model_agent *agent, const char *chars)
{
	struct line line;
	struct model_request request = { agent, { &line } };
	int err = line_parse(&line, chars);
	char note[CALL_NOTE_SIZE] = "";

	model_agent_report(agent);
	if (!err)
		err = run_request(&request);
	if (!err)
		call_check(&request.arguments, text_str(&request.answer), note);
	text_add(&agent->output, "done tag=%" PRId64 " error=%d%s%s\n",
		 line_number(&line, "tag", 0), -err, note, text_str(&request.answer));
	text_free(&request.answer);
}

void model_agent_report(struct model_agent *agent)
{
	struct text *out = &agent->output;
	struct rdmacm_event event;

	while (rdmacm_next_event(&agent->cm, &event)) {
		if (event.listener)
			model_id_adopt(agent, event.id);
		text_add(out, "event id=%" PRId64 " type=%s", model_id_number(agent, event.id),
			 rdmacm_event_name(event.type));
		if (event.type != RDMACM_RECEIVED)
			text_add(out, " status=%d responder_resources=%u initiator_depth=%u",
				 event.status, event.responder_resources, event.initiator_depth);
		if (event.listener)
			text_add(out, " listener=%" PRId64 " peer_port=%u",
				 model_id_number(agent, event.listener), event.id->remote.port);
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
