// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/names.h"

static const char *const state_names[] = {
	"Idle",		 "Listen",	  "REQ Sent",	   "REP Wait", "REP Rcvd",
	"MRA(REP) Sent", "REQ Rcvd",	  "MRA Sent",	   "REP Sent", "MRA(REP) Rcvd",
	"Established",	 "LAP Sent",	  "MRA(LAP) Rcvd", "LAP Rcvd", "MRA(LAP) Sent",
	"DREQ Sent",	 "DREQ Rcvd",	  "TimeWait",	   "REJ Sent", "SIDR Sent",
	"SIDR Rcvd",	 "SIDR Answered",
};

_Static_assert(ARRAY_SIZE(state_names) == IBCM_SAME_STATE, "each state has its name");

/* The calls that send a message have no row. */
static const struct {
	const char *name;
	uint32_t messages;
} inputs[IBCM_NO_INPUT] = {
	[IBCM_DO_NOTIFY] = { "a first packet", 0 },
	[IBCM_DO_ABORT] = { "the id's end", 0 },
	[IBCM_GOT_NEW_REQ] = { "a new REQ", ONLY(REQ) },
	[IBCM_GOT_SAME_REQ] = { "the same REQ", ONLY(REQ) },
	[IBCM_GOT_STALE_REQ] = { "a REQ from a connected QP", ONLY(REQ) },
	[IBCM_GOT_UNSERVED_REQ] = { "a REQ for no listener", ONLY(REQ) },
	[IBCM_GOT_FOREIGN_REQ] = { "a REQ of another version", ONLY(REQ) },
	[IBCM_GOT_WINNING_REQ] = { "the higher peer's REQ", ONLY(REQ) },
	[IBCM_GOT_MRA_OF_REQ] = { "MRA(REQ)", ONLY(MRA) },
	[IBCM_GOT_MRA_OF_REP] = { "MRA(REP)", ONLY(MRA) },
	[IBCM_GOT_MRA_OF_LAP] = { "MRA(LAP)", ONLY(MRA) },
	[IBCM_GOT_REJ] = { "a REJ", ONLY(REJ) },
	[IBCM_GOT_REJ_AS_STALE] = { "REJ 10", ONLY(REJ) },
	[IBCM_GOT_REP] = { "a REP", ONLY(REP) },
	[IBCM_GOT_STALE_REP] = { "a REP from a connected QP", ONLY(REP) },
	[IBCM_GOT_RTU] = { "an RTU", ONLY(RTU) },
	[IBCM_GOT_DREQ] = { "a DREQ", ONLY(DREQ) },
	[IBCM_GOT_DREP] = { "a DREP", ONLY(DREP) },
	[IBCM_GOT_NEW_LAP] = { "a new LAP", ONLY(LAP) },
	[IBCM_GOT_SAME_LAP] = { "the same LAP", ONLY(LAP) },
	[IBCM_GOT_APR] = { "an APR", ONLY(APR) },
	[IBCM_GOT_NEW_SIDR_REQ] = { "a new SIDR_REQ", ONLY(SIDR_REQ) },
	[IBCM_GOT_SAME_SIDR_REQ] = { "the same SIDR_REQ", ONLY(SIDR_REQ) },
	[IBCM_GOT_UNSERVED_SIDR_REQ] = { "a SIDR_REQ for no listener", ONLY(SIDR_REQ) },
	[IBCM_GOT_FOREIGN_SIDR_REQ] = { "a SIDR_REQ of another version", ONLY(SIDR_REQ) },
	[IBCM_GOT_SIDR_REP] = { "a SIDR_REP", ONLY(SIDR_REP) },
	[IBCM_PEER_QP_REUSED] = { "the peer's QP in another connection", ONLY(REQ) | ONLY(REP) },
	[IBCM_TIMEOUT] = { "a timeout", 0 },
	[IBCM_LAST_TIMEOUT] = { "the last timeout", 0 },
};

uint32_t ibcm_input_messages(enum ibcm_input input)
{
	return inputs[input].messages;
}

const char *ibcm_input_name(enum ibcm_input input)
{
	return inputs[input].name ? inputs[input].name : "a call";
}

void ibcm_states_print(struct text *out, uint32_t states)
{
	for (; states; states &= states - 1)
		text_add(out, "%s%s", state_names[__builtin_ctz(states)],
			 states & (states - 1) ? ", " : "");
}

void ibcm_transition_print(struct text *out, const struct ibcm_transition *row)
{
	const struct ibcm_output *output = &row->output;

	ibcm_states_print(out, row->states);
	text_add(out, " + %s:", ibcm_input_name(row->input));
	if (output->how != IBCM_SEND_NOTHING)
		text_add(out, " send %s%s", wire_type_name(output->type),
			 output->how == IBCM_SEND_AGAIN ? " again" : "");
	if (output->code)
		text_add(out, " %u", output->code);
	if (row->next != IBCM_SAME_STATE)
		text_add(out, " -> %s", state_names[row->next]);
}
