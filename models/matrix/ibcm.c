// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * One scenario for each state. Each cell starts afresh with a part from to/, sends one message, and
 * shows with a part from in/ that the device has reached the table's next state.
 */
#include "matrix/ibcm.h"

#include <stdlib.h>

#include "ibcm/table.h"

#define IN(state) BIT(IBCM_##state)
#define ANY_STATE (~0u)
#define NAMED_BY_IDS IBCM_STATES(REQ_SENT, TIME_WAIT)

static const struct place {
	const char *name;
	enum ibcm_state state;
	bool active, needs_libibcm;
	const char *device_id; /* where the tester has not learnt it; "0" if it cannot */
} places[] = {
	{ "req-sent", IBCM_REQ_SENT, true },
	{ "rep-wait", IBCM_REP_WAIT, true },
	{ "rep-rcvd", IBCM_REP_RCVD, true },
	{ "mra-rep-sent", IBCM_MRA_REP_SENT, true, true },
	{ "active-established", IBCM_ESTABLISHED, true },
	{ "lap-sent", IBCM_LAP_SENT, true, true },
	{ "mra-lap-rcvd", IBCM_MRA_LAP_RCVD, true, true },
	{ "active-dreq-sent", IBCM_DREQ_SENT, true },
	{ "active-dreq-rcvd", IBCM_DREQ_RCVD, true },
	{ "active-timewait", IBCM_TIME_WAIT, true },
	{ "sidr-sent", IBCM_SIDR_SENT, true, true },
	{ "req-rcvd", IBCM_REQ_RCVD, false, false, "0" },
	{ "mra-sent", IBCM_MRA_SENT, false, true, "$mra.local_id" },
	{ "rej-sent", IBCM_REJ_SENT, false, false, "0" },
	{ "rep-sent", IBCM_REP_SENT },
	{ "mra-rep-rcvd", IBCM_MRA_REP_RCVD },
	{ "passive-established", IBCM_ESTABLISHED },
	{ "lap-rcvd", IBCM_LAP_RCVD, false, true },
	{ "mra-lap-sent", IBCM_MRA_LAP_SENT, false, true },
	{ "passive-dreq-sent", IBCM_DREQ_SENT },
	{ "passive-dreq-rcvd", IBCM_DREQ_RCVD },
	{ "passive-timewait", IBCM_TIME_WAIT },
	{ "sidr-rcvd", IBCM_SIDR_RCVD, false, true, "0" },
	{ "sidr-answered", IBCM_SIDR_ANSWERED, false, true, "0" },
};

/* The part that a device gets through only from these states. */
static const struct {
	uint32_t states;
	const char *name;
} state_checks[] = {
	{ IN(REQ_SENT) | IN(REP_WAIT), "awaiting-rep" },
	{ IN(REP_RCVD) | IN(MRA_REP_SENT), "holding-rep" },
	{ IN(REQ_RCVD) | IN(MRA_SENT), "holding-req" },
	{ IN(REP_SENT) | IN(MRA_REP_RCVD), "awaiting-rtu" },
	{ IBCM_CONNECTED_STATES, "connected" },
	{ IN(DREQ_SENT), "dreq-sent" },
	{ IN(DREQ_RCVD), "dreq-rcvd" },
	{ IN(TIME_WAIT), "timewait" },
	{ IN(SIDR_SENT), "sidr-sent" },
	{ IN(SIDR_RCVD), "sidr-rcvd" },
};

static const struct message {
	const char *name, *step;
	enum ibcm_input input;
	bool also_wrong; /* it is sent with wrong ids too */
} messages[] = {
	{ "req", "REQ again", IBCM_GOT_SAME_REQ },
	{ "mra_req", "MRA message=req", IBCM_GOT_MRA_OF_REQ, true },
	{ "mra_rep", "MRA message=rep", IBCM_GOT_MRA_OF_REP, true },
	{ "mra_lap", "MRA message=2", IBCM_GOT_MRA_OF_LAP },
	{ "rej", "REJ reason=consumer", IBCM_GOT_REJ, true },
	{ "rej_timeout", "REJ reason=timeout", IBCM_GOT_REJ },
	{ "rej_stale", "REJ reason=stale", IBCM_GOT_REJ_AS_STALE },
	{ "rep", "REP", IBCM_GOT_REP, true },
	{ "rtu", "RTU", IBCM_GOT_RTU, true },
	{ "dreq", "DREQ", IBCM_GOT_DREQ, true },
	{ "drep", "DREP", IBCM_GOT_DREP, true },
	{ "lap", "LAP", IBCM_GOT_NEW_LAP, true },
	{ "apr", "APR", IBCM_GOT_APR, true },
	{ "sidr_req", "SIDR_REQ again", IBCM_GOT_SAME_SIDR_REQ },
	{ "sidr_rep", "SIDR_REP", IBCM_GOT_SIDR_REP },
};

#define GOT(input) ((uint64_t)1 << IBCM_GOT_##input)
#define REJS (GOT(REJ) | GOT(REJ_AS_STALE))

/* Where implementations split, though the table has no row or a must-level one. */
static const struct split {
	uint32_t states;
	bool passive_only;
	uint64_t inputs;
	enum rule_id rule;
	const char *others;
} splits[] = {
	{ IN(REQ_RCVD), false, GOT(SAME_REQ), RULE_IBCM_PASSIVE_EARLY_MRA, "\"MRA\"" },
	{ IBCM_STATES(REP_SENT, DREQ_RCVD), false, GOT(SAME_REQ), RULE_IBCM_PASSIVE_EARLY_REP,
	  "\"MRA\" | \"REP\"" },
	{ IN(TIME_WAIT), false, GOT(SAME_REQ), RULE_IBCM_TIMEWAIT_REQ, "\"nothing\"" },
	{ IN(REP_RCVD), false, GOT(REP), RULE_IBCM_ACTIVE_EARLY_MRA, "\"MRA\"" },
	{ IBCM_STATES(DREQ_SENT, TIME_WAIT), false, GOT(REP), RULE_IBCM_ACTIVE_REP_WHILE_CLOSING,
	  "\"RTU\" | \"REJ\"" },
	{ IN(REQ_SENT), false, GOT(MRA_OF_REP) | GOT(MRA_OF_LAP), RULE_IBCM_ACTIVE_MRA_SUBJECT,
	  "any" },
	{ IN(REP_WAIT) | IN(MRA_REP_RCVD), false, GOT(MRA_OF_REQ) | GOT(MRA_OF_REP),
	  RULE_IBCM_TIMEOUT_SECOND_MRA, "any" },
	{ IBCM_CONNECTED_STATES, true, REJS, RULE_IBCM_ESTABLISHED_PASSIVE_REJ, "\"nothing\"" },
	{ IN(DREQ_SENT) | IN(DREQ_RCVD), false, REJS, RULE_IBCM_DISCONNECT_REJ, "any" },
	{ IN(DREQ_RCVD), false, GOT(DREP), RULE_IBCM_DISCONNECT_STRAY_DREP, "any" },
	{ IN(REP_SENT) | IN(MRA_REP_RCVD), false, GOT(NEW_LAP), RULE_IBCM_LAP_FOR_RTU, "any" },
	{ ANY_STATE, true, GOT(NEW_LAP), RULE_IBCM_LAP_ANSWER, "any" },
	{ ANY_STATE, false, GOT(NEW_LAP), RULE_IBCM_LAP_WRONG_SIDE, "any" },
};

enum ids {
	RIGHT_IDS,
	WRONG_RECEIVER,
	WRONG_SENDER
};

struct cell {
	const struct place *place;
	const struct message *message;
	enum ids ids;
	bool libibcm;
};

static const char *event_name(enum ibcm_event event, bool libibcm)
{
	static const char *const names[IBCM_EVENT_COUNT][2] = {
		[IBCM_REP_RECEIVED] = { "connect_response", "rep_received" },
		[IBCM_RTU_RECEIVED] = { "established", "rtu_received" },
		[IBCM_DREQ_RECEIVED] = { "disconnected", "dreq_received" },
		[IBCM_DREP_RECEIVED] = { "disconnected", "drep_received" },
		[IBCM_REJ_RECEIVED] = { "rejected", "rej_received" },
		[IBCM_MRA_RECEIVED] = { NULL, "mra_received" },
		[IBCM_LAP_RECEIVED] = { NULL, "lap_received" },
		[IBCM_APR_RECEIVED] = { NULL, "apr_received" },
		[IBCM_SIDR_REP_RECEIVED] = { NULL, "sidr_rep_received" },
	};

	return event == IBCM_NO_EVENT ? NULL : names[event][libibcm];
}

static bool id_is_unknown(const struct place *place)
{
	return place->device_id && *place->device_id == '0';
}

static bool is_matched(const struct cell *cell)
{
	const struct place *place = cell->place;
	enum ibcm_input input = cell->message->input;

	if (input == IBCM_GOT_SAME_REQ || input == IBCM_GOT_SAME_SIDR_REQ ||
	    input == IBCM_GOT_SIDR_REP)
		return true;
	if (cell->ids != RIGHT_IDS || !(BIT(place->state) & NAMED_BY_IDS) ||
	    (input == IBCM_GOT_REP && !place->active))
		return false;
	if (input == IBCM_GOT_DREQ && place->state < IBCM_REP_RCVD)
		return false;
	return !id_is_unknown(place) || strstr(cell->message->step, "timeout");
}

static const struct ibcm_transition *row_of(const struct cell *cell)
{
	enum ibcm_input input = cell->message->input;
	enum ibcm_state state = is_matched(cell) ? cell->place->state : IBCM_IDLE;

	if (input == IBCM_GOT_NEW_LAP && cell->place->active)
		return NULL;
	/* Once a LAP has come, the tester's next is the same one. */
	if (input == IBCM_GOT_NEW_LAP && BIT(state) & (IN(LAP_RCVD) | IN(MRA_LAP_SENT)))
		input = IBCM_GOT_SAME_LAP;
	return ibcm_transition_find(state, input);
}

static const struct split *split_of(const struct cell *cell)
{
	for (const struct split *split = splits; split < splits + ARRAY_SIZE(splits); split++)
		if (is_matched(cell) && split->states & BIT(cell->place->state) &&
		    split->inputs >> cell->message->input & 1 &&
		    !(split->passive_only && cell->place->active))
			return split;
	return NULL;
}

/* rdma_cm answers these by itself. */
static const char *own_answer(const struct cell *cell, const struct ibcm_transition *row)
{
	if (!row || cell->libibcm)
		return NULL;
	if (row->event == IBCM_LAP_RECEIVED)
		return "\"APR\"";
	return row->event == IBCM_DREQ_RECEIVED && cell->place->state == IBCM_DREQ_SENT
		       ? "\"DREP+disconnected\" | \"disconnected\""
		       : NULL;
}

static void write_outcomes(struct text *out, const struct cell *cell,
			   const struct ibcm_transition *row)
{
	const char *sent = row && row->output.how ? wire_type_name(row->output.type) : NULL;
	const char *event = row ? event_name(row->event, cell->libibcm) : NULL;
	const struct split *split = split_of(cell);
	/* Some look an id up by the receiver's alone, and some do not ask which side it is on. */
	bool open = !is_matched(cell) && (cell->ids == WRONG_SENDER ||
					  (cell->ids == RIGHT_IDS && !id_is_unknown(cell->place)));

	if (own_answer(cell, row))
		text_add(out, "%s", own_answer(cell, row));
	else
		text_add(out, "\"%s%s%s\"",
			 sent	 ? sent
			 : event ? ""
				 : "nothing",
			 sent && event ? "+" : "", event ? event : "");
	if (split)
		text_add(out, " | %s", split->others);
	/* rdma_cm need not report on a request that its application has not taken up. */
	else if (event && !cell->libibcm && cell->place->state == IBCM_REQ_RCVD)
		text_add(out, " | \"nothing\"");
	else if (open || (row && rule_get(row->rule)->level == RULE_MAY))
		text_add(out, " | any");
}

static const char *state_check_of(const struct cell *cell, const struct ibcm_transition *row)
{
	bool stays = !row || row->next == IBCM_SAME_STATE;
	enum ibcm_state next = stays ? cell->place->state : row->next;
	const struct split *split = split_of(cell);

	/* A REP teaches the tester its ids, and some splits are in the next state alone. */
	if (own_answer(cell, row) ||
	    (cell->message->input == IBCM_GOT_REP && cell->ids == WRONG_SENDER) ||
	    (split && split->rule == RULE_IBCM_DISCONNECT_STRAY_DREP))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(state_checks); i++)
		if (state_checks[i].states & BIT(next))
			return state_checks[i].name;
	return NULL;
}

static enum rule_id rule_of(const struct cell *cell, const struct ibcm_transition *row)
{
	if (row)
		return row->rule;
	if (is_matched(cell))
		return RULE_IBCM_MESSAGE_UNEXPECTED;
	return (GOT(REJ) | GOT(REJ_AS_STALE) | GOT(DREP)) >> cell->message->input & 1
		       ? RULE_IBCM_UNMATCHED_ANSWERS
		       : RULE_IBCM_UNMATCHED_IGNORED;
}

static void write_cell(struct text *out, const struct cell *cell)
{
	static const char *const suffixes[] = { "", "_to_other", "_from_other" };
	const struct ibcm_transition *row = row_of(cell);
	const struct split *split = split_of(cell);
	const char *proof = state_check_of(cell, row), *device_id = cell->place->device_id;
	enum rule_id rule = rule_of(cell, row);
	bool breakable = rule_get(rule)->level != RULE_MAY;

	text_add(out, "\nrules  %s", rule_get(breakable ? rule : RULE_IBCM_MESSAGE_STATE)->id);
	if (!breakable || (split && split->rule != rule))
		text_add(out, ", %s", rule_get(split ? split->rule : rule)->id);
	text_add(out, "\nuse    to/%s.part\nsend   %s", cell->place->name, cell->message->step);
	/* Each has its own, so that no answer can be taken for another cell's. */
	if (cell->ids != RIGHT_IDS)
		text_add(out, " %s_id=0x5eed%04x", cell->ids == WRONG_RECEIVER ? "remote" : "local",
			 (unsigned int)(cell->ids << 8 | (cell->message - messages)));
	if (device_id && *device_id == '$' && cell->ids != WRONG_RECEIVER &&
	    cell->message->input != IBCM_GOT_SAME_REQ && cell->message->input != IBCM_GOT_SIDR_REP)
		text_add(out, " remote_id=%s", device_id);
	text_add(out, "\noutcome %s%s=", cell->message->name, suffixes[cell->ids]);
	write_outcomes(out, cell, row);
	if (proof)
		text_add(out, " then\n    use    in/%s.part\nend", proof);
	text_add(out, "\n");
}

static bool is_applicable(const struct cell *cell)
{
	const struct place *place = cell->place;
	bool knows_sender = BIT(place->state) & IBCM_STATES(REP_RCVD, TIME_WAIT);
	bool resolving = BIT(place->state) & (IN(SIDR_RCVD) | IN(SIDR_ANSWERED));

	if (cell->message->input == IBCM_GOT_SAME_SIDR_REQ)
		return cell->ids == RIGHT_IDS && resolving;
	if (cell->ids == RIGHT_IDS)
		return cell->message->input != IBCM_GOT_SAME_REQ || !(place->active || resolving);
	return cell->message->also_wrong && !id_is_unknown(place) &&
	       (cell->ids == WRONG_RECEIVER || knows_sender);
}

static void write_state(struct text *out, const struct place *place, bool libibcm)
{
	struct cell cell = { place, .libibcm = libibcm };

	text_add(out,
		 MATRIX_NOTICE "title  Each message, with right and wrong ids, to the %s side in ",
		 place->active ? "connecting" : "listening");
	ibcm_states_print(out, BIT(place->state));
	text_add(out, "\n%s%s", libibcm ? "api    libibcm\n" : "",
		 place->active ? "" : "call   listen\n");
	for (cell.ids = RIGHT_IDS; cell.ids <= WRONG_SENDER; cell.ids++)
		for (cell.message = messages; cell.message < messages + ARRAY_SIZE(messages);
		     cell.message++)
			if (is_applicable(&cell))
				write_cell(out, &cell);
}

void matrix_write_ibcm(matrix_sink *sink, void *owner)
{
	for (int libibcm = 0; libibcm < 2; libibcm++) {
		for (const struct place *place = places; place < places + ARRAY_SIZE(places);
		     place++) {
			struct text scenario = { 0 };
			char *path;

			if (place->needs_libibcm && !libibcm)
				continue;
			path = text_format("%s/matrix/%s.drill", libibcm ? "libibcm" : "ibcm",
					   place->name);
			write_state(&scenario, place, libibcm);
			sink(owner, path, &scenario);
			text_free(&scenario);
			free(path);
		}
	}
}
