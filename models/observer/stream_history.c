// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/stream_history.h"

#include <stdlib.h>

#include "observer/flows.h"
#include "wire/terminate.h"

#define CLOSES (ONLY(FIN) | ONLY(RST))

static uint32_t seen_on(const struct stream_history *history)
{
	return history->sides[0].sent | history->sides[1].sent;
}

void stream_history_add(struct stream_history *history, int side, const struct wire_msg *msg,
			nsec_t time)
{
	bool is_first = !(seen_on(history) & BIT(msg->type));

	history->sides[side].sent |= BIT(msg->type);
	if (is_first && msg->type == WIRE_MPA_REQ) {
		history->request = time;
	} else if (is_first && msg->type == WIRE_TERMINATE) {
		history->terminate = time;
		history->terminator = side;
		history->cause = terminate_cause(msg);
	} else if (msg->type == WIRE_MPA_REP && !history->rejected) {
		history->reply = time;
		history->rejected = wire_get(msg, F_MPA_REJECT);
		history->private_data = history->rejected ? observer_print_private(msg) : NULL;
	}
}

void stream_history_add_close(struct stream_history *history, int side, bool reset, nsec_t time)
{
	struct stream_side *own = &history->sides[side];

	if (!(seen_on(history) & CLOSES))
		history->first_to_close = side;
	if (!(own->sent & CLOSES)) {
		own->closed = time;
		own->closed_by_reset = reset;
	}
	own->sent |= reset ? ONLY(RST) : ONLY(FIN);
}

void stream_history_add_gap(struct stream_history *history, int side, enum stream_gap gap,
			    uint64_t frame)
{
	if (history->sides[side].gap)
		return;
	history->sides[side].gap = gap;
	history->sides[side].gap_frame = frame;
}

static void add_age(const struct stream_history *history, struct diagnosis *diagnosis, nsec_t time)
{
	if (seen_on(history) & ONLY(MPA_REQ))
		diagnosis_add_time(diagnosis, " after ", history->request, time);
}

static void describe_terminate(const struct stream_history *history,
			       const struct observed *observed)
{
	struct diagnosis *diagnosis = observed->diagnosis;
	const char *cause = terminate_cause_name(history->cause);

	observer_name_side(observed, history->terminator);
	diagnosis_add(diagnosis, " sent a Terminate");
	add_age(history, diagnosis, history->terminate);
	diagnosis_add(diagnosis, " for ");
	diagnosis_add(diagnosis, cause ? cause : "a cause that is not registered");
	diagnosis_add_number(diagnosis, " (", history->cause >> 12, "/");
	diagnosis_add_number(diagnosis, "", history->cause >> 8 & 15, "/");
	diagnosis_add_number(diagnosis, "", history->cause & 255, ")");
}

static void describe_close(const struct stream_history *history, const struct observed *observed)
{
	struct diagnosis *diagnosis = observed->diagnosis;
	int side = history->first_to_close;
	const struct stream_side *first = &history->sides[side], *second = &history->sides[!side];

	observer_name_side(observed, side);
	diagnosis_add(diagnosis,
		      first->closed_by_reset ? " reset the connection" : " closed the connection");
	add_age(history, diagnosis, first->closed);
	if (!(seen_on(history) & ONLY(MPA_REP)))
		diagnosis_add(diagnosis, first->gap || second->gap
						 ? ", with no Reply in the capture"
						 : ", without a Reply");
	if (second->sent & CLOSES) {
		diagnosis_add(diagnosis, ", and ");
		observer_name_side(observed, !side);
		diagnosis_add_time(diagnosis,
				   second->closed_by_reset ? " reset it " : " closed it ",
				   first->closed, second->closed);
		diagnosis_add(diagnosis, " later");
	} else if (!first->closed_by_reset) {
		diagnosis_add(diagnosis, first->sent & ONLY(RST) ? ", and then reset it"
								 : ", and it stays half open");
	}
}

static void describe_gap(const struct stream_side *own, int side, const struct observed *observed)
{
	static const char *const reasons[] = {
		[GAP_HOLE] = "the capture lacks some of it",
		[GAP_SNAP_LENGTH] = "the snap length cut it",
		[GAP_NO_STARTUP] = "the capture lacks a start-up frame",
		[GAP_FRAMING] = "its FPDUs can no longer be found",
	};
	struct text from = { 0 };

	text_add_string(&from, "'s data was not judged from frame ");
	text_add_number(&from, own->gap_frame);
	text_add_string(&from, " on, because ");
	diagnosis_add(observed->diagnosis, "; ");
	observer_name_side(observed, side);
	diagnosis_add_detail(observed->diagnosis, from.chars,
			     "'s data was not judged to its end, because ");
	diagnosis_add(observed->diagnosis, reasons[own->gap]);
	text_free(&from);
}

static const char *describe_end(const struct stream_history *history,
				const struct observed *observed)
{
	struct diagnosis *diagnosis = observed->diagnosis;
	uint32_t seen = seen_on(history);

	if (history->rejected) {
		diagnosis_add(diagnosis, "the responder refused the Request");
		add_age(history, diagnosis, history->reply);
		diagnosis_add_private(diagnosis, " with private data ", history->private_data);
		return "a rejecting Reply";
	}
	if (seen & ONLY(TERMINATE)) {
		describe_terminate(history, observed);
		return "a Terminate";
	}
	if (seen & CLOSES) {
		describe_close(history, observed);
		return seen & ONLY(RST) ? "TCP reset" : "TCP closed";
	}
	if (seen & ONLY(MPA_REP)) {
		diagnosis_add(diagnosis, "the connection was established");
		add_age(history, diagnosis, history->reply);
		diagnosis_add(diagnosis, " and does not end in the capture");
	} else {
		diagnosis_add(diagnosis, "the capture has no Reply from the responder");
	}
	return "no end in the capture";
}

void stream_history_conclude(const struct stream_history *history, struct observed *observed)
{
	const struct stream_side *sides = history->sides;

	observer_set_initiator(observed,
			       sides[0].sent & ONLY(MPA_REP) || sides[1].sent & ONLY(MPA_REQ));
	if (seen_on(history) & ONLY(MPA_REP))
		observed->outcome = history->rejected ? OUTCOME_REJECTED : OUTCOME_ESTABLISHED;
	observer_set_ending(observed, describe_end(history, observed));
	icmp_error_describe(&history->icmp, observed->diagnosis);
	/* After a reject the stream may carry anything. */
	for (int side = 0; side < 2 && !history->rejected; side++)
		if (sides[side].gap)
			describe_gap(&sides[side], side, observed);
}

void stream_history_free(struct stream_history *history)
{
	free(history->private_data);
}
