// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rules/audit.h"

#define ONLY(type) BIT(WIRE_##type)
#define SETUP (ONLY(REQ) | ONLY(REP))
#define OF_A_CONNECTION (SETUP | ONLY(MRA) | ONLY(REJ) | ONLY(RTU) | ONLY(DREQ) | ONLY(DREP))

/* A field of earlier messages. */
struct origin {
	enum trace_kind direction;
	uint32_t types;
	enum wire_field_id field;
};

#define PEERS(types, field)                   \
	{                                     \
		TRACE_TO_DEVICE, types, field \
	}
#define OWN(types, field)                       \
	{                                       \
		TRACE_FROM_DEVICE, types, field \
	}

/*
 * A field that must repeat an earlier value. Any earlier one will do, since a scenario may have
 * sent several, and a field with no earlier value is not judged.
 */
static const struct echo {
	uint32_t types;
	enum wire_field_id field;
	enum rule_id rule;
	struct origin origins[3];
} echoes[] = {
	{ ONLY(REP) | ONLY(RTU) | ONLY(MRA) | ONLY(DREQ) | ONLY(DREP),
	  F_REMOTE_ID,
	  RULE_IBCM_MESSAGE_IDS,
	  { PEERS(OF_A_CONNECTION, F_LOCAL_ID) } },
	{ ONLY(RTU) | ONLY(DREQ), F_LOCAL_ID, RULE_IBCM_MESSAGE_IDS, { OWN(SETUP, F_LOCAL_ID) } },
	{ ONLY(DREP), F_LOCAL_ID, RULE_IBCM_MESSAGE_IDS, { PEERS(ONLY(DREQ), F_REMOTE_ID) } },
	{ ONLY(DREQ),
	  F_DREQ_REMOTE_QPN,
	  RULE_IBCM_MESSAGE_IDS,
	  { PEERS(ONLY(REQ), F_REQ_QPN), PEERS(ONLY(REP), F_REP_QPN) } },
	{ ONLY(REP) | ONLY(RTU) | ONLY(MRA),
	  F_MAD_TID,
	  RULE_IBCM_MESSAGE_TID,
	  { PEERS(SETUP | ONLY(LAP), F_MAD_TID), OWN(ONLY(REQ), F_MAD_TID) } },
	{ ONLY(DREP), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { PEERS(ONLY(DREQ), F_MAD_TID) } },
};

/* A REJ that refuses a REQ. Others may come before the sender knows the peer's id. */
static const struct echo refusal_echoes[] = {
	{ ONLY(REJ), F_REMOTE_ID, RULE_IBCM_MESSAGE_IDS, { PEERS(ONLY(REQ), F_LOCAL_ID) } },
	{ ONLY(REJ), F_MAD_TID, RULE_IBCM_MESSAGE_TID, { PEERS(ONLY(REQ), F_MAD_TID) } },
};

static void check_echo(const struct audit *audit, const struct echo *echo)
{
	uint64_t value = wire_get(audit->msg, echo->field);
	struct text complaint = { 0 };
	bool any = false;
	uint64_t due = 0;

	if (!(echo->types & BIT(audit->msg->type)))
		return;
	for (size_t i = 0; i < audit->before->count; i++) {
		const struct trace_entry *entry = &audit->before->entries[i];

		for (const struct origin *from = echo->origins; from->types; from++) {
			if (entry->conn != audit->conn || entry->kind != from->direction ||
			    !(from->types & BIT(entry->msg->type)))
				continue;
			any = true;
			due = wire_get(entry->msg, from->field);
			if (due == value)
				return;
		}
	}
	if (!any)
		return;
	text_add(&complaint, "where ");
	wire_print_number(&complaint, echo->field, due);
	text_add(&complaint, " is due");
	audit_report_field(audit, echo->rule, echo->field, text_str(&complaint));
	text_free(&complaint);
}

static void check_retry_is_unchanged(const struct audit *audit)
{
	const struct wire_msg *msg = audit->msg;
	const struct wire_msg *last =
		trace_last_message(audit->before, audit->conn, TRACE_FROM_DEVICE, msg->type);

	if (last && wire_get(last, F_LOCAL_ID) == wire_get(msg, F_LOCAL_ID) &&
	    (last->len != msg->len || memcmp(last->data, msg->data, msg->len) != 0))
		rule_report(&audit->sink, RULE_IBCM_MESSAGE_RETRY_UNCHANGED,
			    "this %s differs from the one before", wire_type_name(msg->type));
}

void audit_ibcm(const struct audit *audit)
{
	const struct wire_msg *msg = audit->msg;

	if (msg->len != WIRE_MAD_SIZE)
		rule_report(&audit->sink, RULE_IBCM_MESSAGE_FRAMING, "%s is %zu bytes long",
			    wire_type_name(msg->type), msg->len);
	if (!(BIT(msg->type) & OF_A_CONNECTION))
		return;
	if (wire_get(msg, F_MAD_METHOD) != wire_field(F_MAD_METHOD)->initial)
		audit_report_field(audit, RULE_IBCM_MESSAGE_FRAMING, F_MAD_METHOD, "not send");

	for (size_t i = 0; i < ARRAY_SIZE(echoes); i++)
		check_echo(audit, &echoes[i]);
	if (!trace_first_message(audit->before, audit->conn, TRACE_FROM_DEVICE, WIRE_REP))
		for (size_t i = 0; i < ARRAY_SIZE(refusal_echoes); i++)
			check_echo(audit, &refusal_echoes[i]);
	if (BIT(msg->type) & (SETUP | ONLY(DREQ)))
		check_retry_is_unchanged(audit);
}
