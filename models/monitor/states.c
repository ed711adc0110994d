// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Follows the set of states that a side's InfiniBand CM may be in, through the reference's table.
 * Any call may have been made and any timer may have fired unseen, and each message that the side
 * was sent may arrive late, twice or never. A message is reported only if no state can send it.
 */
#include "monitor/states.h"

#include "ibcm/table.h"

#define FIRST_MESSAGES (ONLY(REQ) | ONLY(REP) | ONLY(MRA) | ONLY(REJ))
/* A repeat of these is made under a lock and sent outside it, so it may come late. */
#define ANSWERS (ONLY(RTU) | ONLY(REJ) | ONLY(DREP) | ONLY(APR))

static bool may_happen(const struct ibcm_transition *row, uint32_t arrived)
{
	return !ibcm_input_messages(row->input) || ibcm_input_messages(row->input) & arrived;
}

static uint32_t successors(const struct ibcm_transition *row, uint32_t states)
{
	states &= row->states;
	return states && row->next != IBCM_SAME_STATE ? BIT(row->next) : states;
}

/* An id that has been used serves another request only if there has been another. */
static uint32_t add_silent_transitions(uint32_t states, const struct monitor_inputs *inputs,
				       bool used)
{
	for (uint32_t before = 0; states != before;) {
		before = states;
		for (size_t i = 0; i < ibcm_transition_count; i++) {
			const struct ibcm_transition *row = &ibcm_transitions[i];
			bool restarts = used && row->states == BIT(IBCM_IDLE);

			if (row->states & states && row->output.how == IBCM_SEND_NOTHING &&
			    may_happen(row, restarts ? inputs->again : inputs->once))
				states |= successors(row, states);
		}
	}
	return states;
}

static bool sends(const struct ibcm_transition *row, const struct wire_msg *msg)
{
	return row->output.how != IBCM_SEND_NOTHING && row->output.type == msg->type &&
	       (!row->output.code || row->output.code == wire_get(msg, F_REJ_REASON));
}

/* The states after @msg; none if it does not fit. */
static uint32_t after_sending(uint32_t states, const struct wire_msg *msg, uint32_t arrived)
{
	uint32_t next = 0;

	for (size_t i = 0; i < ibcm_transition_count; i++) {
		const struct ibcm_transition *row = &ibcm_transitions[i];
		/* An input's ids may have matched no connection, whatever state this one is in. */
		bool unmatched = row->states == BIT(IBCM_IDLE) && row->next == IBCM_SAME_STATE;

		if (sends(row, msg) && may_happen(row, arrived))
			next |= unmatched ? states : successors(row, states);
	}
	return next;
}

/* Linux sends its first MRA for a repeat, which may race with the answer itself. */
static bool may_be_late(const struct monitor_context *ctx, uint32_t arrived)
{
	static const uint32_t subjects[] = { ONLY(REQ), ONLY(REP), ONLY(LAP), ~0u };

	if (ctx->msg->type == WIRE_MRA)
		return subjects[wire_get(ctx->msg, F_MRA_MESSAGE)] & arrived;
	return BIT(ctx->msg->type) & ANSWERS & ctx->own->sent;
}

static void report_wrong_state(const struct monitor_context *ctx, uint32_t states)
{
	struct text names = { 0 };

	ibcm_states_print(&names, states);
	rule_report(ctx->sink, RULE_IBCM_MESSAGE_STATE,
		    "nothing calls for this %s; its sender can only be in %s",
		    wire_type_name(ctx->msg->type), text_str(&names));
	text_free(&names);
}

void monitor_follow_states(const struct monitor_context *ctx, const struct monitor_inputs *inputs,
			   struct monitor_endpoint endpoints[MONITOR_VALUES])
{
	const struct wire_msg *msg = ctx->msg;
	struct monitor_endpoint *endpoint = endpoints;
	uint32_t id = wire_get(msg, F_LOCAL_ID), states, next;

	while (endpoint < endpoints + MONITOR_VALUES && endpoint->states && endpoint->id != id)
		endpoint++;
	/* Another rule covers a wrong id on a later message. */
	if (!wire_has(msg, F_LOCAL_ID) || endpoint == endpoints + MONITOR_VALUES ||
	    (!endpoint->states && endpoint > endpoints && !(BIT(msg->type) & FIRST_MESSAGES)))
		return;

	states = add_silent_transitions(endpoint->states ? endpoint->states : BIT(IBCM_IDLE),
					inputs, endpoint->states);
	next = after_sending(states, msg, inputs->once);
	if (may_be_late(ctx, inputs->once))
		next |= states;
	if (!next)
		report_wrong_state(ctx, states);
	/* A REJ may leave its sender's id out, and a DREP may echo anybody's. */
	else if (endpoint->states || (msg->type != WIRE_DREP && (id || msg->type != WIRE_REJ)))
		*endpoint = (struct monitor_endpoint){ id, next };
}
