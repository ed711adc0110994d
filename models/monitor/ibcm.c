// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "monitor/ibcm.h"

#include <isa-l/crc.h>

#include "base/minmax.h"
#include "ibcm/conn.h"
#include "wire/places.h"

#define SETUP (ONLY(REQ) | ONLY(REP))
#define PATHS (ONLY(LAP) | ONLY(APR))
#define OF_A_CONNECTION \
	(SETUP | ONLY(RTU) | ONLY(MRA) | ONLY(REJ) | ONLY(DREQ) | ONLY(DREP) | PATHS)

/* The fields whose earlier values are kept. Each is an index into a side's `memories`. */
enum history {
	ANY_ID,
	SETUP_ID,
	REQ_ID,
	QPN,
	REP_TID,
	REQ_TID,
	DREQ_TID,
	DREQ_TARGET,
	HISTORY_COUNT
};

_Static_assert(HISTORY_COUNT == MONITOR_MEMORIES, "monitor.h has room for each history");

/* These fields of a side's messages are kept, because later messages must repeat them. */
static const struct {
	uint32_t types;
	enum wire_field_id field;
	enum history history;
} recorded_fields[] = {
	{ OF_A_CONNECTION, F_LOCAL_ID, ANY_ID },
	{ SETUP, F_LOCAL_ID, SETUP_ID },
	{ ONLY(REQ), F_LOCAL_ID, REQ_ID },
	{ ONLY(REQ), F_REQ_QPN, QPN },
	{ ONLY(REP), F_REP_QPN, QPN },
	{ ONLY(REP), F_MAD_TID, REP_TID },
	{ ONLY(REQ) | ONLY(SIDR_REQ), F_MAD_TID, REQ_TID },
	{ ONLY(DREQ), F_MAD_TID, DREQ_TID },
	{ ONLY(DREQ), F_REMOTE_ID, DREQ_TARGET },
};

enum sender {
	NO_SIDE,
	PEER,
	OWN
};

/*
 * A field that must repeat an earlier value. Any earlier one will do, since a scenario may have
 * sent several, and a field with no earlier value is not judged.
 */
static const struct echo {
	uint32_t types;
	enum wire_field_id field;
	enum rule_id rule;
	struct {
		enum sender sender;
		enum history history;
	} origins[2];
} echoes[] = {
	{ ONLY(REP) | ONLY(RTU) | ONLY(DREQ) | ONLY(DREP) | PATHS,
	  F_REMOTE_ID,
	  RULE_IBCM_MESSAGE_IDS,
	  { { PEER, ANY_ID } } },
	{ ONLY(RTU) | ONLY(DREQ) | PATHS,
	  F_LOCAL_ID,
	  RULE_IBCM_MESSAGE_IDS,
	  { { OWN, SETUP_ID } } },
	{ ONLY(DREP), F_LOCAL_ID, RULE_IBCM_MESSAGE_IDS, { { PEER, DREQ_TARGET } } },
	{ ONLY(DREQ), F_DREQ_REMOTE_QPN, RULE_IBCM_MESSAGE_IDS, { { PEER, QPN } } },
	{ ONLY(LAP), F_LAP_REMOTE_QPN, RULE_IBCM_MESSAGE_IDS, { { PEER, QPN } } },
	{ ONLY(SIDR_REP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEER, REQ_TID } } },
	{ ONLY(REP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEER, REQ_TID } } },
	{ ONLY(RTU), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEER, REP_TID }, { OWN, REQ_TID } } },
	{ ONLY(DREP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEER, DREQ_TID } } },
	{ ONLY(REJ), F_REMOTE_ID, RULE_IBCM_MESSAGE_IDS, { { PEER, REQ_ID } } },
	{ ONLY(REJ), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEER, REQ_TID } } },
};

static bool has_value(const struct monitor_memory *history, uint64_t value)
{
	for (size_t i = 0; i < MIN(history->count, MONITOR_VALUES); i++)
		if (history->values[i] == value)
			return true;
	return history->count > MONITOR_VALUES;
}

static void add_value(struct monitor_memory *history, uint64_t value)
{
	if (!has_value(history, value) && history->count++ < MONITOR_VALUES)
		history->values[history->count - 1] = value;
}

/* The index into `requests`, or -1. */
static int request_slot(enum wire_type type)
{
	return type == WIRE_REQ ? 0 : type == WIRE_REP ? 1 : type == WIRE_DREQ ? 2 : -1;
}

static uint32_t digest(const struct wire_msg *msg)
{
	return crc32_gzip_refl(0, msg->data, msg->len);
}

static bool refuses_rep(const struct wire_msg *msg)
{
	return msg->type == WIRE_REJ && wire_get(msg, F_REJ_MESSAGE) == IBCM_ABOUT_REP &&
	       wire_get(msg, F_REJ_REASON) == IBCM_REJ_CONSUMER;
}

void monitor_record_ibcm(struct monitor_side *side, const struct wire_msg *msg)
{
	int slot = request_slot(msg->type);

	UNROLLED
	for (size_t i = 0; i < ARRAY_SIZE(recorded_fields); i++)
		if (recorded_fields[i].types & BIT(msg->type))
			add_value(&side->memories[recorded_fields[i].history],
				  wire_get(msg, recorded_fields[i].field));
	/* XRC names its QP in the field for an EE context. */
	if (msg->type == WIRE_REP && wire_get(msg, F_REP_EECN))
		add_value(&side->memories[QPN], wire_get(msg, F_REP_EECN));
	side->asked_for_xrc |= msg->type == WIRE_REQ && wire_get(msg, F_REQ_TRANSPORT) == IBCM_XRC;
	side->refused_rep |= refuses_rep(msg);
	if (slot >= 0) {
		side->requests[slot].local_id = wire_get(msg, F_LOCAL_ID);
		side->requests[slot].digest = digest(msg);
	}
}

static void check_echo(const struct monitor_context *ctx, const struct echo *echo)
{
	uint64_t value = wire_get(ctx->msg, echo->field);
	const struct monitor_memory *expected = NULL;
	struct text complaint = { 0 };

	/*
	 * In a capture ids find the connection, and a request id may be that of an unseen request.
	 */
	if (ctx->from_capture && (echo->field == F_LOCAL_ID || echo->field == F_REMOTE_ID ||
				  ctx->msg->type == WIRE_SIDR_REP))
		return;
	/* Only for XRC can an EE context of 0 in the REP have been meant as the QP. */
	if (echo->origins->history == QPN && !value && ctx->own->asked_for_xrc)
		return;
	/* From TimeWait, a DREP may have any transaction id. */
	if (ctx->msg->type == WIRE_DREP && echo->field == F_MAD_TID &&
	    (ctx->own->sent | ctx->peer->sent) & (ONLY(DREP) | ONLY(REJ)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(echo->origins) && echo->origins[i].sender; i++) {
		const struct monitor_side *side =
			echo->origins[i].sender == OWN ? ctx->own : ctx->peer;
		const struct monitor_memory *history = &side->memories[echo->origins[i].history];

		if (has_value(history, value))
			return;
		expected = history->count ? history : expected;
	}
	if (!expected)
		return;
	text_add(&complaint, "where ");
	wire_print_number(&complaint, echo->field, expected->values[expected->count - 1]);
	text_add(&complaint, " is due");
	monitor_report_field(ctx, echo->rule, echo->field, text_str(&complaint));
	text_free(&complaint);
}

/* BIT() of the type whose echoes the message must keep, or 0. */
static uint32_t checked_as(const struct monitor_context *ctx)
{
	/* An MRA stands in for the answer that it delays. */
	static const uint32_t delayed[] = { ONLY(REP), ONLY(RTU), 0, 0 };
	const struct wire_msg *msg = ctx->msg;

	if (msg->type == WIRE_MRA)
		return delayed[wire_get(msg, F_MRA_MESSAGE)];
	if (msg->type != WIRE_REJ)
		return BIT(msg->type);
	/* Only a REJ that refuses a REQ. Others may come before the sender knows the peer's id. */
	if (ctx->from_capture)
		return wire_get(msg, F_REJ_MESSAGE) || ctx->own->sent & ONLY(REQ) ? 0 : ONLY(REJ);
	return (ctx->own->sent | ctx->peer->sent) & ONLY(REP) ? 0 : ONLY(REJ);
}

void monitor_check_ibcm(const struct monitor_context *ctx)
{
	const struct wire_msg *msg = ctx->msg;
	uint32_t kind = checked_as(ctx);
	int slot = request_slot(msg->type);

	if (msg->len != WIRE_MAD_SIZE)
		rule_report(ctx->sink, RULE_IBCM_MESSAGE_FRAMING, "%s is %zu bytes long",
			    wire_type_name(msg->type), msg->len);
	if (msg->type > WIRE_APR)
		return;
	if (wire_get(msg, F_MAD_METHOD) != wire_field(F_MAD_METHOD)->initial)
		monitor_report_field(ctx, RULE_IBCM_MESSAGE_FRAMING, F_MAD_METHOD, "not send");
	if (ctx->tangled)
		return;

	UNROLLED
	for (size_t i = 0; i < ARRAY_SIZE(echoes); i++)
		if (echoes[i].types & kind)
			check_echo(ctx, &echoes[i]);
	/* No state allows both in either order, so this holds in a reordered capture too. */
	if (ctx->from_capture &&
	    (msg->type == WIRE_RTU ? ctx->own->refused_rep
				   : refuses_rep(msg) && ctx->own->sent & ONLY(RTU)))
		rule_report(ctx->sink, RULE_IBCM_MESSAGE_STATE,
			    "one side has both accepted the REP and refused it");
	if (slot >= 0 && ctx->own->sent & BIT(msg->type) &&
	    ctx->own->requests[slot].local_id == wire_get(msg, F_LOCAL_ID) &&
	    ctx->own->requests[slot].digest != digest(msg))
		rule_report(ctx->sink, RULE_IBCM_MESSAGE_RETRY_UNCHANGED,
			    "this %s differs from the one before", wire_type_name(msg->type));
}
