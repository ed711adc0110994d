// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/mad_history.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "ibcm/conn.h"
#include "observer/flows.h"
#include "wire/places.h"

#define ONLY_WHEN_CONNECTED (ONLY(RTU) | ONLY(LAP) | ONLY(APR))
#define DISCONNECTS (ONLY(DREQ) | ONLY(DREP))
#define VERDICTS (ONLY(REJ) | ONLY(SIDR_REP))
#define FROM_INITIATOR (ONLY(REQ) | ONLY(SIDR_REQ) | ONLY(RTU) | ONLY(LAP))
#define FROM_RESPONDER (ONLY(REP) | ONLY(SIDR_REP) | ONLY(APR))
/* A copy follows within this, even if another host's clock has stamped it. */
#define LATEST_COPY (100 * MSEC)

static uint32_t seen_by(const struct mad_history *history)
{
	return history->sent[0] | history->sent[1];
}

static void learn_roles(struct mad_history *history, int side, const struct wire_msg *mad)
{
	bool initiator = BIT(mad->type) & FROM_INITIATOR,
	     responder = BIT(mad->type) & FROM_RESPONDER;

	/* Whoever gives up may name its own message. */
	if (mad->type == WIRE_MRA ||
	    (mad->type == WIRE_REJ && wire_get(mad, F_REJ_REASON) != IBCM_REJ_TIMEOUT)) {
		uint64_t about =
			wire_get(mad, mad->type == WIRE_MRA ? F_MRA_MESSAGE : F_REJ_MESSAGE);

		initiator = about == IBCM_ABOUT_REP;
		responder = about == IBCM_ABOUT_REQ;
	}
	if (history->has_roles ? mad->type == WIRE_REQ && !history->req.count
			       : initiator || responder) {
		history->has_roles = true;
		history->initiator = initiator ? side : !side;
	}
}

/* Without times, a copy cannot be told from a retry. */
static void count_send(struct mad_sends *sends, int side, nsec_t time, nsec_t interval)
{
	nsec_t soonest = interval ? MIN(interval / 2, LATEST_COPY) : LATEST_COPY;

	if (!sends->count) {
		*sends = (struct mad_sends){ time, time, 1, side };
	} else if (side == sends->side && (!time || time - sends->last >= soonest)) {
		sends->last = time;
		sends->count++;
	}
}

static void learn_verdict(struct mad_history *history, int side, const struct wire_msg *mad,
			  nsec_t time)
{
	bool rej = mad->type == WIRE_REJ;

	history->verdict.time = time;
	history->verdict.side = side;
	history->verdict.code = wire_get(mad, rej ? F_REJ_REASON : F_SIDR_REP_STATUS);
	history->verdict.about = rej ? wire_get(mad, F_REJ_MESSAGE) : IBCM_ABOUT_REQ;
	history->verdict.private_data = observer_print_private(mad);
}

void mad_history_add(struct mad_history *history, int side, const struct wire_msg *mad, nsec_t time)
{
	uint32_t type = BIT(mad->type), before = seen_by(history);

	learn_roles(history, side, mad);
	history->sent[side] |= type;
	if (mad->type == WIRE_REQ) {
		history->sends_allowed = 1 + wire_get(mad, F_REQ_MAX_CM_RETRIES);
		history->req_interval = ibcm_time(wire_get(mad, F_REQ_REMOTE_CM_TIMEOUT));
		history->rep_interval = ibcm_time(wire_get(mad, F_REQ_LOCAL_CM_TIMEOUT));
	}
	if (type & (ONLY(REQ) | ONLY(SIDR_REQ))) {
		count_send(&history->req, side, time, history->req_interval);
	} else if (mad->type == WIRE_REP) {
		count_send(&history->rep, side, time, history->rep_interval);
	} else if (mad->type == WIRE_DREQ) {
		count_send(&history->dreq, side, time,
			   MIN(history->req_interval, history->rep_interval));
	} else if (mad->type == WIRE_DREP && !history->has_drep &&
		   (!history->dreq.count || side != history->dreq.side)) {
		history->has_drep = true;
		history->drep = time;
	} else if (type & VERDICTS && !(before & VERDICTS)) {
		learn_verdict(history, side, mad, time);
	} else if (type & ONLY_WHEN_CONNECTED && !(before & ONLY_WHEN_CONNECTED)) {
		history->established = time;
	}
}

void mad_history_add_data(struct mad_history *history, nsec_t time)
{
	if (!history->has_data && !(seen_by(history) & ONLY_WHEN_CONNECTED))
		history->established = time;
	history->has_data = true;
}

/* Whether the message was sent as often as it may be, and its receiver never asked for time. */
static bool ran_out(const struct mad_history *history, const struct mad_sends *sends)
{
	return history->sends_allowed && sends->count > 1 &&
	       sends->count >= history->sends_allowed && !(history->sent[!sends->side] & ONLY(MRA));
}

static enum outcome outcome_of(const struct mad_history *history)
{
	uint32_t seen = seen_by(history);

	if (seen & ONLY(SIDR_REP))
		return history->verdict.code ? OUTCOME_REJECTED : OUTCOME_ESTABLISHED;
	if (seen & ONLY_WHEN_CONNECTED)
		return OUTCOME_ESTABLISHED;
	if (seen & ONLY(REJ))
		return history->verdict.code == IBCM_REJ_TIMEOUT ? OUTCOME_TIMEOUT
								 : OUTCOME_REJECTED;
	/* The RTU may be missing from the capture, or have been lost. */
	if (seen & ONLY(REP) && seen & DISCONNECTS)
		return OUTCOME_ESTABLISHED;
	/* A responder that goes on to its last retry has not taken the data for an RTU. */
	if (ran_out(history, &history->rep) &&
	    (!history->has_data || history->established < history->rep.last))
		return OUTCOME_TIMEOUT;
	if (history->has_data)
		return OUTCOME_ESTABLISHED;
	return seen == ONLY(REQ) && ran_out(history, &history->req) ? OUTCOME_TIMEOUT
								    : OUTCOME_INCOMPLETE;
}

static void set_ending(const struct mad_history *history, struct observed *observed)
{
	uint32_t seen = seen_by(history);
	struct text words = { 0 };
	const char *ending = "no end in the capture";

	if (seen & ONLY(SIDR_REP)) {
		text_add(&words, "SIDR_REP with status %u", history->verdict.code);
	} else if (seen & ONLY(REJ)) {
		text_add(&words, "REJ with reason ");
		wire_print_number(&words, F_REJ_REASON, history->verdict.code);
	} else if (seen & DISCONNECTS) {
		ending = seen & ONLY(DREP) ? "disconnected" : "DREQ, and no DREP in the capture";
	} else if (observed->outcome == OUTCOME_TIMEOUT) {
		ending = "no answer to any retry";
	}
	observer_set_ending(observed, words.len ? words.chars : ending);
	text_free(&words);
}

static void add_retries(struct diagnosis *diagnosis, const struct mad_sends *sends,
			const char *of_what)
{
	if (sends->count < 2)
		return;
	diagnosis_add_number(diagnosis, " (", sends->count - 1,
			     sends->count == 2 ? " retry of the " : " retries of the ");
	diagnosis_add(diagnosis, of_what);
	diagnosis_add(diagnosis, ")");
}

static void add_code(struct diagnosis *diagnosis, const struct mad_history *history, bool sidr)
{
	static const char *const statuses[] = {
		"valid", "bad_service_id", "rejected", "no_qp", "redirect", "bad_class_version",
	};
	unsigned int code = history->verdict.code;
	const char *name = sidr && code < ARRAY_SIZE(statuses) ? statuses[code] : NULL;

	for (const struct wire_symbol *reason = wire_reasons; !sidr && reason->name; reason++)
		name = reason->value == code ? reason->name : name;
	diagnosis_add_number(diagnosis, sidr ? " with status " : " with reason ", code, "");
	if (name) {
		diagnosis_add(diagnosis, " (");
		diagnosis_add(diagnosis, name);
		diagnosis_add(diagnosis, ")");
	}
	diagnosis_add_private(diagnosis, " and private data ", history->verdict.private_data);
}

static void describe_verdict(const struct mad_history *history, const struct observed *observed)
{
	struct diagnosis *diagnosis = observed->diagnosis;
	bool sidr = seen_by(history) & ONLY(SIDR_REP);
	bool gave_up = !sidr && history->verdict.code == IBCM_REJ_TIMEOUT;
	/* One gives up on one's own message, and refuses the other's. */
	bool of_rep = (history->verdict.side == history->initiator) != gave_up;
	const struct mad_sends *sends =
		of_rep && history->rep.count ? &history->rep : &history->req;
	const char *name = sidr ? "SIDR_REQ" : sends == &history->rep ? "REP" : "REQ";

	observer_name_side(observed, history->verdict.side);
	if (gave_up)
		diagnosis_add(diagnosis, " gave up");
	else if (sidr)
		diagnosis_add(diagnosis, history->verdict.code ? " refused the SIDR_REQ"
							       : " answered the SIDR_REQ");
	else if (history->verdict.about == (of_rep ? IBCM_ABOUT_REP : IBCM_ABOUT_REQ))
		diagnosis_add(diagnosis, of_rep ? " refused the REP" : " refused the REQ");
	else
		diagnosis_add(diagnosis, " sent a REJ");
	if (sends->count)
		diagnosis_add_time(diagnosis, " after ", sends->first, history->verdict.time);
	add_retries(diagnosis, sends, name);
	if (history->verdict.code || !sidr)
		add_code(diagnosis, history, sidr);
}

static void describe_disconnect(const struct mad_history *history, const struct observed *observed)
{
	struct diagnosis *diagnosis = observed->diagnosis;
	const struct mad_sends *dreq = &history->dreq;

	if (!dreq->count) {
		observer_name_side(observed, !(history->sent[0] & ONLY(DREP)));
		diagnosis_add(diagnosis, " answered a DREQ that the capture lacks");
		return;
	}
	observer_name_side(observed, dreq->side);
	diagnosis_add(diagnosis, " disconnected");
	if (history->req.count)
		diagnosis_add_time(diagnosis, " after ", history->req.first, dreq->first);
	diagnosis_add(diagnosis,
		      history->has_drep ? ", and " : ", and the capture has no DREP from ");
	observer_name_side(observed, !dreq->side);
	if (history->has_drep) {
		diagnosis_add_time(diagnosis, " took ", dreq->first, history->drep);
		diagnosis_add(diagnosis, " to answer");
	} else if (dreq->count > 1) {
		diagnosis_add_time(diagnosis, " in ", dreq->first, dreq->last);
	}
	add_retries(diagnosis, dreq, "DREQ");
	if (history->sent[!dreq->side] & ONLY(DREQ))
		diagnosis_add(diagnosis, "; both sent a DREQ");
	/* A slow start is often why the capture was taken. */
	if (history->req.count && seen_by(history) & ONLY(RTU) &&
	    history->established - history->req.first >= SEC)
		diagnosis_add_time(diagnosis, "; connecting had taken ", history->req.first,
				   history->established);
}

static void describe_open(const struct mad_history *history, struct diagnosis *diagnosis)
{
	diagnosis_add(diagnosis, "the connection was established");
	if (!(seen_by(history) & ONLY_WHEN_CONNECTED))
		diagnosis_add(diagnosis, " by data, with no RTU,");
	if (history->req.count)
		diagnosis_add_time(diagnosis, " after ", history->req.first, history->established);
	add_retries(diagnosis, &history->req, "REQ");
	add_retries(diagnosis, &history->rep, "REP");
	diagnosis_add(diagnosis, " and does not end in the capture");
}

static void describe_silence(const struct mad_history *history, const struct observed *observed)
{
	struct diagnosis *diagnosis = observed->diagnosis;
	const struct mad_sends *sends = history->rep.count ? &history->rep : &history->req;
	bool timeout = observed->outcome == OUTCOME_TIMEOUT;

	if (!sends->count) {
		observer_name_side(observed, !history->sent[0]);
		diagnosis_add(diagnosis, " asked for more time with an MRA");
		return;
	}
	diagnosis_add(diagnosis, timeout ? "" : "the capture has no answer from ");
	observer_name_side(observed, !sends->side);
	diagnosis_add(diagnosis, timeout ? " never answered the " : " to the ");
	diagnosis_add(diagnosis, history->rep.count		     ? "REP"
				 : seen_by(history) & ONLY(SIDR_REQ) ? "SIDR_REQ"
								     : "REQ");
	if (sends->count > 1) {
		diagnosis_add_number(diagnosis, ", which was sent ", sends->count, " times");
		diagnosis_add_time(diagnosis, " in ", sends->first, sends->last);
	}
	if (history->sent[!sends->side] & ONLY(MRA))
		diagnosis_add(diagnosis, ", but for an MRA that asks for more time");
	if (history->has_data)
		diagnosis_add(diagnosis, ", although it sent data");
}

void mad_history_conclude(const struct mad_history *history, struct observed *observed)
{
	uint32_t seen = seen_by(history);

	observed->roles_unknown = !history->has_roles;
	observer_set_initiator(observed, history->initiator);
	observed->outcome = outcome_of(history);
	set_ending(history, observed);

	if (seen & VERDICTS)
		describe_verdict(history, observed);
	else if (seen & DISCONNECTS)
		describe_disconnect(history, observed);
	else if (observed->outcome == OUTCOME_ESTABLISHED)
		describe_open(history, observed->diagnosis);
	else
		describe_silence(history, observed);
	icmp_error_describe(&history->icmp, observed->diagnosis);
	if (!history->req.count)
		diagnosis_add(observed->diagnosis, "; the capture lacks the start");
}

void mad_history_free(struct mad_history *history)
{
	free(history->verdict.private_data);
}
