// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Prints docs/states.md from the transition tables. */
#include <stdio.h>

#include "ibcm/table.h"
#include "iwarp/endpoint.h"
#include "iwarp/iwcm.h"
#include "rdmacm/table.h"

struct machine {
	const char *title;
	int state_count, input_count;
	void (*name_state)(struct text *out, int state);
	void (*name_input)(struct text *out, int input);
	int (*next)(int state, int input);
	uint32_t endings; /* the states that nearly all others can fall into */
};

static void name_ibcm_state(struct text *out, int state)
{
	ibcm_states_print(out, BIT(state));
}

static void name_ibcm_input(struct text *out, int input)
{
	if (input <= IBCM_DO_APR)
		text_add(out, "send %s", wire_type_name(input));
	else
		text_add(out, "%s", ibcm_input_name(input));
}

static int next_in_ibcm(int state, int input)
{
	const struct ibcm_transition *row = ibcm_transition_find(state, input);

	return row && row->next != IBCM_SAME_STATE ? (int)row->next : state;
}

static const char *const iwcm_states[] = {
	[IWCM_IDLE] = "Idle",
	[IWCM_LISTEN] = "Listen",
	[IWCM_CONN_RECV] = "Request received",
	[IWCM_ACCEPTING] = "Accepting",
	[IWCM_CONN_SENT] = "Request sent",
	[IWCM_ESTABLISHED] = "Established",
	[IWCM_CLOSING] = "Closing",
	[IWCM_DESTROYING] = "Destroying",
};

static const char *const iwcm_inputs[] = {
	[IWCM_DO_LISTEN] = "listen",
	[IWCM_DO_CONNECT] = "connect",
	[IWCM_DO_ACCEPT] = "accept",
	[IWCM_DO_REJECT] = "reject",
	[IWCM_DO_DISCONNECT] = "disconnect",
	[IWCM_DO_DISCONNECT_ABRUPTLY] = "disconnect abruptly",
	[IWCM_DO_DESTROY] = "destroy",
	[IWCM_ON_CONNECT_REQUEST] = "CONNECT_REQUEST",
	[IWCM_ON_CONNECT_REPLY] = "CONNECT_REPLY",
	[IWCM_ON_CONNECT_FAILURE] = "a failed CONNECT_REPLY",
	[IWCM_ON_ESTABLISHED] = "ESTABLISHED",
	[IWCM_ON_DISCONNECT] = "DISCONNECT",
	[IWCM_ON_CLOSE] = "CLOSE",
};

static void name_iwcm_state(struct text *out, int state)
{
	text_add(out, "%s", iwcm_states[state]);
}

static void name_iwcm_input(struct text *out, int input)
{
	text_add(out, "%s", iwcm_inputs[input]);
}

static int next_in_iwcm(int state, int input)
{
	return iwcm_next_state(state, input);
}

static const char *const mpa_states[] = {
	[MPA_CONNECTING] = "Connecting",
	[MPA_AWAITING_REPLY] = "Awaiting the Reply",
	[MPA_AWAITING_REQUEST] = "Awaiting the Request",
	[MPA_AWAITING_CONSUMER] = "Awaiting the application",
	[MPA_ABANDONED] = "Abandoned",
	[MPA_AWAITING_RTR] = "Awaiting the RTR",
	[MPA_AWAITING_FIRST_FPDU] = "Awaiting the first FPDU",
	[MPA_OPERATING] = "Operating",
	[MPA_CLOSING] = "Closing",
	[MPA_CLOSED] = "Closed",
};

static const char *const mpa_inputs[] = {
	[MPA_DO_ACCEPT] = "accept",
	[MPA_DO_ACCEPT_PEER_TO_PEER] = "accept as a peer",
	[MPA_DO_REJECT] = "reject",
	[MPA_DO_CLOSE] = "close",
	[MPA_DO_ABORT] = "abort",
	[MPA_GOT_OPEN] = "TCP opens",
	[MPA_GOT_REQUEST] = "a Request",
	[MPA_GOT_ACCEPTANCE] = "an accepting Reply",
	[MPA_GOT_IMPOSSIBLE_TERMS] = "impossible terms",
	[MPA_GOT_REJECTION] = "a rejecting Reply",
	[MPA_GOT_MALFORMED] = "a malformed frame",
	[MPA_GOT_FPDU] = "an FPDU",
	[MPA_GOT_BAD_FPDU] = "a bad FPDU",
	[MPA_GOT_TERMINATE] = "a Terminate",
	[MPA_GOT_END] = "FIN or RST",
	[MPA_GOT_END_AS_IF_TOO_NEW] = "FIN or RST after an enhanced Request",
	[MPA_BACKLOG_FULL] = "a full backlog",
	[MPA_TIMEOUT] = "a timeout",
};

static void name_mpa_state(struct text *out, int state)
{
	text_add(out, "%s", mpa_states[state]);
}

static void name_mpa_input(struct text *out, int input)
{
	text_add(out, "%s", mpa_inputs[input]);
}

static int next_in_mpa(int state, int input)
{
	const struct mpa_transition *row = mpa_transition_find(state, input);

	return row ? (int)row->next : state;
}

static void name_id_state(struct text *out, int state)
{
	text_add(out, "%s", rdmacm_state_name(state));
}

static void name_id_input(struct text *out, int input)
{
	if (input < RDMACM_CALL_COUNT)
		text_add(out, "%s", rdmacm_call_name(input));
	else
		text_add(out, "event %s", rdmacm_event_name(input - RDMACM_CALL_COUNT));
}

static int next_in_id(int state, int input)
{
	return rdmacm_next_state(state, input);
}

static void print_move(struct text *out, const struct machine *machine, int from, int to,
		       bool in_table)
{
	struct text inputs = { 0 };

	for (int input = 0; from != to && input < machine->input_count; input++) {
		if (machine->next(from, input) != to)
			continue;
		text_add(&inputs, "%s", inputs.len ? ", " : "");
		machine->name_input(&inputs, input);
	}
	if (inputs.len && in_table) {
		text_add(out, "| ");
		machine->name_state(out, from);
		text_add(out, " | ");
		machine->name_state(out, to);
		text_add(out, " | %s |\n", text_str(&inputs));
	} else if (inputs.len) {
		text_add(out, "    s%d --> s%d: %s\n", from, to, text_str(&inputs));
	}
	text_free(&inputs);
}

static void print_moves(struct text *out, const struct machine *machine, bool endings)
{
	for (int from = 0; from < machine->state_count; from++)
		for (int to = 0; to < machine->state_count; to++)
			if (!!(machine->endings & BIT(to)) == endings &&
			    (endings || !(machine->endings & BIT(from)) || !from))
				print_move(out, machine, from, to, endings);
}

static void print_machine(struct text *out, const struct machine *machine)
{
	struct text moves = { 0 };

	print_moves(&moves, machine, false);
	text_add(out, "\n## %s\n\n```mermaid\nstateDiagram-v2\n", machine->title);
	for (int state = 0; state < machine->state_count; state++) {
		if (machine->endings & BIT(state) && state)
			continue;
		text_add(out, "    state \"");
		machine->name_state(out, state);
		text_add(out, "\" as s%d\n", state);
	}
	text_add(out, "%s```\n\n| From | To | On |\n|---|---|---|\n", text_str(&moves));
	print_moves(out, machine, true);
	text_free(&moves);
}

int main(void)
{
	static const struct machine machines[] = {
		{ "An id of rdma_cm", RDMACM_STATE_COUNT, RDMACM_INPUT_COUNT, name_id_state,
		  name_id_input, next_in_id, BIT(RDMACM_IN_FAILED) | BIT(RDMACM_IN_REMOVED) },
		{ "The InfiniBand CM", IBCM_SAME_STATE, IBCM_NO_INPUT, name_ibcm_state,
		  name_ibcm_input, next_in_ibcm,
		  BIT(IBCM_IDLE) | BIT(IBCM_LISTEN) | BIT(IBCM_TIME_WAIT) | BIT(IBCM_REJ_SENT) },
		{ "iw_cm", ARRAY_SIZE(iwcm_states), ARRAY_SIZE(iwcm_inputs), name_iwcm_state,
		  name_iwcm_input, next_in_iwcm, BIT(IWCM_DESTROYING) },
		{ "MPA", ARRAY_SIZE(mpa_states), ARRAY_SIZE(mpa_inputs), name_mpa_state,
		  name_mpa_input, next_in_mpa, BIT(MPA_CLOSED) },
	};
	struct text out = { 0 };

	text_add(&out, "# The reference's state machines\n\nWritten by `make-diagrams` from the "
		       "transition tables. "
		       "Inputs that change no state are left out,\nand the ways of ending are in "
		       "the table under each diagram.\n");
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		print_machine(&out, &machines[i]);
	fputs(text_str(&out), stdout);
	text_free(&out);
	return 0;
}
