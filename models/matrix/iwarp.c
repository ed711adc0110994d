// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One scenario for each state and message, since most messages end an iWARP connection. */
#include "matrix/iwarp.h"

#include <stdlib.h>

#include "iwarp/endpoint.h"

#define IN(state) BIT(MPA_##state)
#define START_UP (IN(AWAITING_REPLY) | IN(AWAITING_REQUEST) | IN(AWAITING_CONSUMER))
#define LATER (~START_UP)
#define ANY_STATE (~0u)

static const struct place {
	const char *name, *title;
	enum mpa_state state;
} places[] = {
	{ "awaiting-reply", "An initiator that awaits the Reply", MPA_AWAITING_REPLY },
	{ "active-operating", "An initiator in full operation", MPA_OPERATING },
	{ "active-closing", "An initiator that has closed", MPA_CLOSING },
	{ "awaiting-request", "A responder that awaits the Request", MPA_AWAITING_REQUEST },
	{ "awaiting-consumer", "A responder that awaits its application", MPA_AWAITING_CONSUMER },
	{ "awaiting-rtr", "A responder that awaits the RTR", MPA_AWAITING_RTR },
	{ "awaiting-first-fpdu", "A responder that awaits the first FPDU",
	  MPA_AWAITING_FIRST_FPDU },
	{ "passive-operating", "A responder in full operation", MPA_OPERATING },
	{ "passive-closing", "A responder that has closed", MPA_CLOSING },
};

static const struct message {
	const char *name, *title, *step;
	uint32_t states;      /* that it is put to */
	enum mpa_input input; /* once FPDUs are read */
	const char *answer;   /* a step that shows that it was taken, or its Terminate's code */
} messages[] = {
	{ "request", "a Request", "MPA_REQ", ANY_STATE, MPA_GOT_MALFORMED },
	{ "reply", "a Reply", "MPA_REP as rep", START_UP, MPA_GOT_MALFORMED },
	{ "send", "a Send", "SEND payload=\"data\"", ANY_STATE, MPA_GOT_FPDU,
	  "event  received payload=\"data\"" },
	{ "empty-write", "an empty Write", "WRITE", ANY_STATE, MPA_GOT_FPDU, "quiet" },
	{ "empty-read", "an empty Read", "READ_REQ sink_stag=0x1234", ANY_STATE, MPA_GOT_FPDU,
	  "recv   READ_RESP stag=0x1234 payload=\"\"" },
	{ "terminate", "a Terminate", "TERMINATE", ANY_STATE, MPA_GOT_TERMINATE },
	{ "fin", "a FIN", "FIN", ANY_STATE, MPA_GOT_END },
	{ "reset", "a reset", "RST", ANY_STATE, MPA_GOT_END },
	{ "response", "a Read Response that it has not asked for",
	  "READ_RESP stag=0x5eed00 payload=\"data\"", ANY_STATE, MPA_GOT_BAD_FPDU, "any" },
	{ "wrong-msn", "a Send with a wrong MSN", "SEND msn=99", LATER, MPA_GOT_BAD_FPDU, "2|3" },
	{ "wrong-queue", "a Send for a queue that there is not", "SEND queue=7", LATER,
	  MPA_GOT_BAD_FPDU, "1" },
	{ "wrong-write", "a Write to an unknown STag", "WRITE stag=0x5eed00 payload=\"data\"",
	  LATER, MPA_GOT_BAD_FPDU, "0" },
	{ "wrong-read", "a Read of an unknown STag", "READ_REQ source_stag=0x5eed00 size=4", LATER,
	  MPA_GOT_BAD_FPDU, "0" },
};

static enum mpa_input input_of(enum mpa_state state, const struct message *message)
{
	if (message->input == MPA_GOT_END)
		return MPA_GOT_END;
	if (state == MPA_AWAITING_REPLY && !strcmp(message->name, "reply"))
		return MPA_GOT_ACCEPTANCE;
	if (state == MPA_AWAITING_REQUEST && !strcmp(message->name, "request"))
		return MPA_GOT_REQUEST;
	if (BIT(state) & START_UP)
		return MPA_GOT_MALFORMED;
	/* The RFC does not say what comes of a sound FPDU in place of the RTR. */
	if (state == MPA_AWAITING_RTR && message->input == MPA_GOT_FPDU &&
	    strcmp(message->step, "WRITE") != 0)
		return MPA_GOT_MALFORMED;
	return message->input;
}

static void write_going_on(struct text *out, const struct mpa_transition *row,
			   const struct message *message)
{
	if (row->input == MPA_GOT_REQUEST) {
		text_add(out, "event  connect_request\n");
		return;
	}
	if (row->news == MPA_TELL_REPLY)
		text_add(out, "use    ../rtr.part\n");
	if (row->news)
		text_add(out, "event  established status=0\n");
	if (message->answer)
		text_add(out, "%s\n", message->answer);
	text_add(out, "use    ../exchange.part\n");
}

/* @row is null where the table has none: the device may then do anything but outlive the stream. */
static void write_ending(struct text *out, enum mpa_state state, const struct mpa_transition *row,
			 const struct message *message)
{
	bool reset = !strcmp(message->step, "RST"), ended = message->input == MPA_GOT_END;
	/* A device that has read only part of an odd frame may wait for the rest. */
	bool refused = row && row->input == MPA_GOT_MALFORMED && BIT(state) & START_UP;

	if (row && row->input == MPA_GOT_BAD_FPDU)
		text_add(out, "recv   TERMINATE code=%s\n", message->answer);
	text_add(out, "tolerate TERMINATE%s%s\n", row ? "" : " READ_RESP received",
		 state == MPA_AWAITING_RTR ? " established" : "");
	if (!ended && !refused)
		text_add(out, "send   FIN\n");
	if (state == MPA_AWAITING_REPLY)
		text_add(out, "event  rejected|connect_error|unreachable\n");
	else if (state == MPA_AWAITING_RTR)
		text_add(out, "event  disconnected|rejected|connect_error|unreachable\n");
	else if (state != MPA_AWAITING_REQUEST)
		text_add(out, "event  disconnected\n");
	if (BIT(state) & LATER)
		text_add(out, "call   destroy\n");
	if (!reset && state != MPA_CLOSING)
		text_add(out, "recv   FIN|RST\n");
	/* A completion may be reported behind the connection's end. */
	text_add(out, "tolerate TERMINATE FIN RST%s\nquiet\n", row ? "" : " READ_RESP received");
}

static void write_cell(struct text *out, const struct place *place, const struct message *message)
{
	enum mpa_input input = input_of(place->state, message);
	const struct mpa_transition *row = mpa_transition_find(place->state, input);
	enum rule_id rule = row && row->rule ? row->rule : RULE_RDMACM_EVENT_OUTCOME;

	text_add(out,
		 MATRIX_NOTICE "title  %s gets %s\nrules  %s\n\nuse    to/%s.part\nsend   %s\n",
		 place->title, message->title, rule_get(rule)->id, place->name, message->step);
	if (row && row->next == MPA_ABANDONED)
		text_add(out, "use    in/abandoned.part\n");
	else if (row && row->next != MPA_CLOSED)
		write_going_on(out, row, message);
	else
		write_ending(out, place->state, row, message);
}

void matrix_write_iwarp(matrix_sink *sink, void *owner)
{
	for (const struct place *place = places; place < places + ARRAY_SIZE(places); place++) {
		for (size_t i = 0; i < ARRAY_SIZE(messages); i++) {
			struct text scenario = { 0 };
			char *path;

			if (!(messages[i].states & BIT(place->state)))
				continue;
			path = text_format("iwarp/matrix/%s-%s.drill", place->name,
					   messages[i].name);
			write_cell(&scenario, place, &messages[i]);
			sink(owner, path, &scenario);
			text_free(&scenario);
			free(path);
		}
	}
}
