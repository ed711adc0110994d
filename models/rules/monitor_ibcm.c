// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <isa-l/crc.h>

#include "base/minmax.h"
#include "ibcm/conn.h"
#include "rules/monitor.h"

#define SETUP (ONLY(REQ) | ONLY(REP))
#define PATHS (ONLY(LAP) | ONLY(APR))
#define OF_A_CONNECTION \
	(SETUP | ONLY(RTU) | ONLY(MRA) | ONLY(REJ) | ONLY(DREQ) | ONLY(DREP) | PATHS)

enum memory {
	ANY_ID,
	SETUP_ID,
	REQ_ID,
	QPN,
	REP_TID,
	REQ_TID,
	DREQ_TID,
	DREQ_TARGET,
	MEMORIES
};

_Static_assert(MEMORIES == MONITOR_MEMORIES, "each memory has its place");

/* What is remembered of a side's messages. */
static const struct {
	uint32_t types;
	enum wire_field_id field;
	enum memory memory;
} lessons[] = {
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

enum whose {
	NOBODYS,
	PEERS,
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
		enum whose whose;
		enum memory memory;
	} origins[2];
} echoes[] = {
	{ ONLY(REP) | ONLY(RTU) | ONLY(DREQ) | ONLY(DREP) | PATHS,
	  F_REMOTE_ID,
	  RULE_IBCM_MESSAGE_IDS,
	  { { PEERS, ANY_ID } } },
	{ ONLY(RTU) | ONLY(DREQ) | PATHS,
	  F_LOCAL_ID,
	  RULE_IBCM_MESSAGE_IDS,
	  { { OWN, SETUP_ID } } },
	{ ONLY(DREP), F_LOCAL_ID, RULE_IBCM_MESSAGE_IDS, { { PEERS, DREQ_TARGET } } },
	{ ONLY(DREQ), F_DREQ_REMOTE_QPN, RULE_IBCM_MESSAGE_IDS, { { PEERS, QPN } } },
	{ ONLY(LAP), F_LAP_REMOTE_QPN, RULE_IBCM_MESSAGE_IDS, { { PEERS, QPN } } },
	{ ONLY(SIDR_REP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEERS, REQ_TID } } },
	{ ONLY(REP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEERS, REQ_TID } } },
	{ ONLY(RTU), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEERS, REP_TID }, { OWN, REQ_TID } } },
	{ ONLY(DREP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEERS, DREQ_TID } } },
	{ ONLY(REJ), F_REMOTE_ID, RULE_IBCM_MESSAGE_IDS, { { PEERS, REQ_ID } } },
	{ ONLY(REJ), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { { PEERS, REQ_TID } } },
};

static bool recalls(const struct monitor_memory *memory, uint64_t value)
{
	for (size_t i = 0; i < MIN(memory->count, MONITOR_VALUES); i++)
		if (memory->values[i] == value)
			return true;
	return memory->count > MONITOR_VALUES;
}

static void remember(struct monitor_memory *memory, uint64_t value)
{
	if (!recalls(memory, value) && memory->count++ < MONITOR_VALUES)
		memory->values[memory->count - 1] = value;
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

void monitor_note_ibcm(struct monitor_side *side, const struct wire_msg *msg)
{
	int slot = request_slot(msg->type);

	for (size_t i = 0; i < ARRAY_SIZE(lessons); i++)
		if (lessons[i].types & BIT(msg->type))
			remember(&side->memories[lessons[i].memory],
				 wire_get(msg, lessons[i].field));
	/* XRC names its QP in the field for an EE context. */
	if (msg->type == WIRE_REP && wire_get(msg, F_REP_EECN))
		remember(&side->memories[QPN], wire_get(msg, F_REP_EECN));
	side->asked_for_xrc |= msg->type == WIRE_REQ && wire_get(msg, F_REQ_TRANSPORT) == IBCM_XRC;
	side->refused_rep |= refuses_rep(msg);
	if (slot >= 0) {
		side->requests[slot].local_id = wire_get(msg, F_LOCAL_ID);
		side->requests[slot].digest = digest(msg);
	}
}

static void check_echo(const struct sighting *sighting, const struct echo *echo)
{
	uint64_t value = wire_get(sighting->msg, echo->field);
	const struct monitor_memory *due = NULL;
	struct text complaint = { 0 };

	/*
	 * In a capture ids find the connection, and a request id may be that of an unseen request.
	 */
	if (sighting->from_capture && (echo->field == F_LOCAL_ID || echo->field == F_REMOTE_ID ||
				       sighting->msg->type == WIRE_SIDR_REP))
		return;
	/* Only for XRC can an EE context of 0 in the REP have been meant as the QP. */
	if (echo->origins->memory == QPN && !value && sighting->own->asked_for_xrc)
		return;
	/* From TimeWait, a DREP may have any transaction id. */
	if (sighting->msg->type == WIRE_DREP && echo->field == F_MAD_TID &&
	    (sighting->own->sent | sighting->peer->sent) & (ONLY(DREP) | ONLY(REJ)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(echo->origins) && echo->origins[i].whose; i++) {
		const struct monitor_side *side =
			echo->origins[i].whose == OWN ? sighting->own : sighting->peer;
		const struct monitor_memory *memory = &side->memories[echo->origins[i].memory];

		if (recalls(memory, value))
			return;
		due = memory->count ? memory : due;
	}
	if (!due)
		return;
	text_add(&complaint, "where ");
	wire_print_number(&complaint, echo->field, due->values[due->count - 1]);
	text_add(&complaint, " is due");
	monitor_report_field(sighting, echo->rule, echo->field, text_str(&complaint));
	text_free(&complaint);
}

/* BIT() of the type whose echoes the message must keep, or 0. */
static uint32_t judged_as(const struct sighting *sighting)
{
	/* An MRA stands in for the answer that it delays. */
	static const uint32_t delayed[] = { ONLY(REP), ONLY(RTU), 0, 0 };
	const struct wire_msg *msg = sighting->msg;

	if (msg->type == WIRE_MRA)
		return delayed[wire_get(msg, F_MRA_MESSAGE)];
	if (msg->type != WIRE_REJ)
		return BIT(msg->type);
	/* Only a REJ that refuses a REQ. Others may come before the sender knows the peer's id. */
	if (sighting->from_capture)
		return wire_get(msg, F_REJ_MESSAGE) || sighting->own->sent & ONLY(REQ) ? 0
										       : ONLY(REJ);
	return (sighting->own->sent | sighting->peer->sent) & ONLY(REP) ? 0 : ONLY(REJ);
}

void monitor_judge_ibcm(const struct sighting *sighting)
{
	const struct wire_msg *msg = sighting->msg;
	uint32_t kind = judged_as(sighting);
	int slot = request_slot(msg->type);

	if (msg->len != WIRE_MAD_SIZE)
		rule_report(sighting->sink, RULE_IBCM_MESSAGE_FRAMING, "%s is %zu bytes long",
			    wire_type_name(msg->type), msg->len);
	if (msg->type > WIRE_APR)
		return;
	if (wire_get(msg, F_MAD_METHOD) != wire_field(F_MAD_METHOD)->initial)
		monitor_report_field(sighting, RULE_IBCM_MESSAGE_FRAMING, F_MAD_METHOD, "not send");
	if (sighting->tangled)
		return;

	for (size_t i = 0; i < ARRAY_SIZE(echoes); i++)
		if (echoes[i].types & kind)
			check_echo(sighting, &echoes[i]);
	/* No order of these two has a state to fit it, so a capture shows it too. */
	if (sighting->from_capture &&
	    (msg->type == WIRE_RTU ? sighting->own->refused_rep
				   : refuses_rep(msg) && sighting->own->sent & ONLY(RTU)))
		rule_report(sighting->sink, RULE_IBCM_MESSAGE_STATE,
			    "one side has both accepted the REP and refused it");
	if (slot >= 0 && sighting->own->sent & BIT(msg->type) &&
	    sighting->own->requests[slot].local_id == wire_get(msg, F_LOCAL_ID) &&
	    sighting->own->requests[slot].digest != digest(msg))
		rule_report(sighting->sink, RULE_IBCM_MESSAGE_RETRY_UNCHANGED,
			    "this %s differs from the one before", wire_type_name(msg->type));
}
