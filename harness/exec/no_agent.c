// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/no_agent.h"

#include "rdmacm/rdmacm.h"
#include "syntax/words.h"

#define CONNECT_TIMEOUT (10 * REPLY_TIMEOUT) /* the command may have to log in first */
#define APPLICATIONS_OWN \
	(ONLY(DREQ) | ONLY(FIN) | ONLY(RST) | ONLY(SEND) | ONLY(WRITE) | ONLY(READ_REQ))

static const struct target *target_of(const struct runner *runner)
{
	return runner->session.target;
}

static bool is_chosen(const char *field)
{
	static const struct words chosen = { { "private", "raw_private", "responder_resources",
					       "initiator_depth", "ird", "ord", "retry_count",
					       "rnr_retry_count" },
					     8 };

	return words_find(&chosen, field) >= 0;
}

/* 0.1.0 passed over every match that the application bears on, and did not say so. */
static bool ignores_choices(const struct runner *runner)
{
	return target_of(runner)->without_agent && target_of(runner)->taped_by_0_1_0;
}

bool no_agent_ignores_field(const struct runner *runner, const char *field)
{
	return ignores_choices(runner) && is_chosen(field);
}

static bool follows_a_choice(const char *field)
{
	return field && (is_chosen(field) || !strcmp(field, "private_length"));
}

/* Whether @test holds for some $label.field in a list of expressions. */
static bool refers_to(const struct runner *runner, const struct expression *each,
		      bool (*test)(const struct runner *, const struct expression *))
{
	for (; each; each = each->next)
		if (refers_to(runner, each->left, test) || refers_to(runner, each->right, test) ||
		    (each->form == EXPR_FIELD && each->name != LABEL_TESTER && test(runner, each)))
			return true;
	return false;
}

static bool is_a_choice(const struct runner *runner, const struct expression *field)
{
	return follows_a_choice(field->field);
}

bool no_agent_excuses(const struct runner *runner, const struct term *term)
{
	return target_of(runner)->without_agent && !ignores_choices(runner) &&
	       (follows_a_choice(term->field) || refers_to(runner, term->left, is_a_choice) ||
		refers_to(runner, term->choices, is_a_choice));
}

bool no_agent_relies_on_choices(const struct step *step)
{
	for (const struct term *term = step->matches; term; term = term->next)
		if (is_chosen(term->field) && !strstr(term->field, "private"))
			return true;
	return false;
}

static enum no_agent_action skip_for_lack_of(struct runner *runner, const char *what)
{
	runner_skip(runner, "'%s' needs %s", runner->step->text, what);
	return NO_AGENT_SKIP;
}

/*
 * For a step that only watches the application. If it is about @values, the scenario can no longer
 * pass. It still goes on, because the wire may show a failure.
 */
static enum no_agent_action pass_over(struct runner *runner, const struct step *step, bool values)
{
	json_t *unseen;

	if (ignores_choices(runner))
		return NO_AGENT_IGNORE;
	if (values)
		skip_for_lack_of(runner, "an agent");
	runner->unseen[step->rule] = true;
	unseen = json_member(runner->result->observations, "unseen", json_array);
	if (!json_lists(unseen, step->text))
		json_array_append_new(unseen, json_text(step->text));
	return NO_AGENT_IGNORE;
}

static bool gives_only_choices(const struct step *step)
{
	for (const struct term *term = step->values; term; term = term->next)
		if (!is_chosen(term->field) && strcmp(term->field, "backlog") != 0)
			return false;
	return !step->background;
}

static enum no_agent_action plan_connect(struct runner *runner, const struct step *step)
{
	const struct service *service = &target_of(runner)->service;
	struct run_conn *conn = runner_conn(runner, step);

	if (!service->connects)
		return skip_for_lack_of(runner, "an agent, or a connect command");
	if (step->matches || !conn || (service->connect_port && runner->has_connected))
		return skip_for_lack_of(runner, "an agent");
	if (service->connect_port)
		conn->wire->ib.self.port = service->connect_port;
	runner->has_connected = true;
	return NO_AGENT_RUN;
}

static enum no_agent_action plan_call(struct runner *runner, const struct step *step)
{
	const struct service *service = &target_of(runner)->service;
	struct run_conn *conn = &runner->conns[step->conn];
	const char *name = step->call->name;

	if (!strcmp(name, "query") || (!strcmp(name, "disconnect") && conn->was_disconnected))
		return pass_over(runner, step, step->matches);
	if (!gives_only_choices(step))
		return skip_for_lack_of(runner, "an agent");
	if (!strcmp(name, "connect"))
		return plan_connect(runner, step);
	if (!strcmp(name, "accept") && !step->matches && runner->holds_request) {
		runner->holds_request = false;
		return NO_AGENT_IGNORE;
	}
	if (strcmp(name, "listen") != 0 || step->matches || runner->latest_port)
		return skip_for_lack_of(runner, "an agent");
	if (!service->port)
		return skip_for_lack_of(runner, "an agent, or a service's port");
	runner->latest_port = conn->listener_port = service->port;
	return NO_AGENT_IGNORE;
}

/* `established status=0` says no more than `established`: a failure has another event. */
static bool expects_values(const struct step *step)
{
	for (const struct term *term = step->matches; term; term = term->next) {
		const struct expression *value = term->choices;

		if (value && (step->events != EVENT(RDMACM_ESTABLISHED) ||
			      strcmp(term->field, "status") != 0 || term->relation != IS ||
			      value->form != EXPR_CONSTANT || value->number))
			return true;
	}
	return false;
}

static enum no_agent_action plan_event(struct runner *runner, const struct step *step)
{
	/* Later steps rely on the time that this one takes. */
	if (step->within || step->after)
		return skip_for_lack_of(runner, "an agent");
	runner->holds_request |= step->events & EVENT(RDMACM_CONNECT_REQUEST);
	runner->conns[step->conn].was_disconnected |= step->events & EVENT(RDMACM_DISCONNECTED);
	return pass_over(runner, step, expects_values(step));
}

static bool is_unseen(const struct runner *runner, const struct expression *field)
{
	if (field->name == LABEL_DEVICE)
		return !strcmp(field->field, "guid");
	return !runner->labels[field->name].msg || no_agent_ignores_field(runner, field->field);
}

static bool uses_unseen(const struct runner *runner, const struct step *step)
{
	for (const struct term *term = step->matches; term; term = term->next)
		if (refers_to(runner, term->left, is_unseen) ||
		    refers_to(runner, term->choices, is_unseen))
			return true;
	return refers_to(runner, step->amount, is_unseen);
}

static bool waits_for_an_event(const struct step *step)
{
	for (const struct block *block = step->blocks; block; block = block->next)
		for (const struct step *each = block->steps; each; each = each->next)
			if (each->kind == STEP_EVENT &&
			    (each == block->steps || step->kind == STEP_UNORDERED))
				return true;
	return false;
}

enum no_agent_action no_agent_plan(struct runner *runner, const struct step *step)
{
	uint32_t acts = BIT(STEP_SEND) | BIT(STEP_FLUSH) | BIT(STEP_RECV) | BIT(STEP_QUIET) |
			BIT(STEP_WAIT) | BIT(STEP_TCP) | BIT(STEP_EITHER) | BIT(STEP_UNORDERED);

	if (!target_of(runner)->without_agent)
		return NO_AGENT_RUN;
	if (runner->holds_request && BIT(step->kind) & acts)
		return skip_for_lack_of(runner, "an agent, to leave the request unanswered");
	switch (step->kind) {
	case STEP_CALL:
		return plan_call(runner, step);
	case STEP_EVENT:
		return plan_event(runner, step);
	case STEP_CHECK:
	case STEP_NOTE:
		return uses_unseen(runner, step) ? pass_over(runner, step, true) : NO_AGENT_RUN;
	case STEP_RECV:
	case STEP_IF:
		return uses_unseen(runner, step) && !ignores_choices(runner)
			       ? skip_for_lack_of(runner, "an agent")
			       : NO_AGENT_RUN;
	case STEP_EITHER:
	case STEP_UNORDERED:
		return waits_for_an_event(step) ? skip_for_lack_of(runner, "an agent")
						: NO_AGENT_RUN;
	case STEP_TOLERATE:
		return step->events & EVENT(RDMACM_CONNECT_REQUEST)
			       ? skip_for_lack_of(runner, "an agent")
			       : NO_AGENT_RUN;
	case STEP_OUTCOME:
	case STEP_CROWD:
	case STEP_TALLY:
		return skip_for_lack_of(runner, "an agent");
	default:
		return NO_AGENT_RUN;
	}
}

void no_agent_conclude(struct runner *runner)
{
	enum rule_id own = runner->scenario->rule;

	if (!target_of(runner)->without_agent || ignores_choices(runner))
		return;
	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
		runner->unseen[rule] = rule_get(rule)->sight != RULE_SEEN_WIRE ||
				       (runner->unseen[rule] && !runner->held[rule]);
	if (runner->result->completed && runner->unseen[own])
		runner_skip(runner, "each step that checks %s needs an agent", rule_get(own)->id);
	runner->result->completed &= !runner->skip.len;
}

bool no_agent_await_connect(struct runner *runner, const struct run_conn *conn)
{
	struct session *session = &runner->session;
	nsec_t deadline = session_now(session) + session_scale(session, CONNECT_TIMEOUT);

	if (!target_of(runner)->without_agent || conn->wire->syn_answer != NET_ACCEPT_SYN)
		return true;
	while (!conn->wire->inbox_count)
		if (session_now(session) >= deadline || !session_pump(session, deadline))
			return runner_error(runner, "the connect command has made the device send "
						    "nothing; try it by hand");
	return true;
}

/* A copy has the data of the message that it is made from. */
static bool has_own_private(const struct runner *runner, const struct step *step)
{
	for (const struct term *term = step->values; term; term = term->next)
		if (!strcmp(term->field, "raw_private") ||
		    (!strcmp(term->field, "private") && !ignores_choices(runner)))
			return true;
	return (step->again || step->model != NO_NAME) && !ignores_choices(runner);
}

bool no_agent_add_private(const struct runner *runner, const struct step *step,
			  struct wire_msg *msg)
{
	const struct service *service = &target_of(runner)->service;
	const struct text *data = BIT(msg->type) & (ONLY(REQ) | ONLY(MPA_REQ))
					  ? &service->request_private
					  : &service->reply_private;

	return data->len && !has_own_private(runner, step) &&
	       BIT(msg->type) & (ONLY(REQ) | ONLY(MPA_REQ) | ONLY(REP) | ONLY(MPA_REP)) &&
	       !wire_set_private(msg, data->chars, data->len);
}

bool no_agent_misses_service(struct runner *runner, uint16_t port)
{
	if (!target_of(runner)->without_agent || port != target_of(runner)->service.port)
		return false;
	if (runner->scenario->ipv6)
		runner_skip(runner, "the service does not listen on IPv6");
	else
		runner_error(runner, "nothing listens on the device's port %u", port);
	return true;
}

static bool explains(struct runner *runner, const struct wire_msg *msg)
{
	uint64_t reason = msg->type == WIRE_REJ ? wire_get(msg, F_REJ_REASON) : 0;

	if (reason == IBCM_REJ_BAD_SERVICE_ID)
		return runner->latest_port && no_agent_misses_service(runner, runner->latest_port);
	if (reason == IBCM_REJ_CONSUMER ||
	    (msg->type == WIRE_MPA_REP && wire_get(msg, F_MPA_REJECT)))
		return !runner_skip(runner, "the device's application has refused the connection; "
					    "does it demand private data?");
	return BIT(msg->type) & APPLICATIONS_OWN &&
	       !runner_skip(runner, "the device's application may have caused a %s at '%s'",
			    wire_type_name(msg->type), runner->step->text);
}

bool no_agent_explains(struct runner *runner, const struct wire_msg *msg)
{
	if (!target_of(runner)->without_agent)
		return false;
	for (size_t i = 0; !msg && i < runner->scenario->conn_count; i++) {
		const struct tester_conn *wire = runner->conns[i].wire;

		if (wire && wire->inbox_taken < wire->inbox_count &&
		    explains(runner, wire->inbox[wire->inbox_taken].msg))
			return true;
	}
	return msg && explains(runner, msg);
}
