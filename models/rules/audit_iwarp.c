// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rules/audit.h"
#include "wire/mpa.h"

static const struct wire_msg *earlier(const struct audit *audit, enum trace_kind direction,
				      enum wire_type type)
{
	return trace_first_message(audit->before, audit->conn, direction, type);
}

static bool offers_rtr(const struct wire_msg *frame)
{
	return wire_has(frame, F_MPA_ORD) &&
	       (wire_get(frame, F_MPA_RTR_SEND) || wire_get(frame, F_MPA_RTR_WRITE) ||
		wire_get(frame, F_MPA_RTR_READ));
}

static void check_frame(const struct audit *audit)
{
	const struct wire_msg *frame = audit->msg;

	if (wire_get(frame, F_MPA_ENHANCED) && wire_get(frame, F_MPA_REVISION) < 2)
		audit_report_field(audit, RULE_IWARP_FRAME_FORMAT, F_MPA_REVISION,
				   "but is enhanced");
	if (wire_get(frame, F_MPA_ENHANCED) && !wire_has(frame, F_MPA_ORD))
		audit_report_field(audit, RULE_IWARP_FRAME_FORMAT, F_MPA_PRIVATE_LENGTH,
				   "too little for an enhanced frame");
	if (offers_rtr(frame) && !wire_get(frame, F_MPA_PEER_TO_PEER))
		audit_report_field(audit, RULE_IWARP_FRAME_RESERVED_SENT, F_MPA_PEER_TO_PEER,
				   "but sets an RTR flag");
}

static void check_request(const struct audit *audit)
{
	check_frame(audit);
	if (wire_get(audit->msg, F_MPA_REJECT))
		audit_report_field(audit, RULE_IWARP_FRAME_RESERVED_SENT, F_MPA_REJECT,
				   "which only a Reply may set");
	/* Not judged on a Reply: after a Request that asks for CRCs, its flag changes nothing. */
	if (!wire_get(audit->msg, F_MPA_CRC))
		audit_report_field(audit, RULE_IWARP_CRC_DEFAULT, F_MPA_CRC, "so it asks for none");
}

static void check_depth_left_unset(const struct audit *audit, const struct wire_msg *request,
				   enum wire_field_id asked, enum wire_field_id answered)
{
	if (wire_get(request, asked) == MPA_DEPTH_UNSET &&
	    wire_get(audit->msg, answered) != MPA_DEPTH_UNSET)
		audit_report_field(audit, RULE_IWARP_RESPONDER_DEPTHS_UNSET, answered,
				   "where 0x3fff is due");
}

static void check_accepted_terms(const struct audit *audit, const struct wire_msg *request)
{
	const struct wire_msg *reply = audit->msg;

	if (!wire_get(request, F_MPA_CRC) && !wire_get(reply, F_MPA_CRC))
		audit_report_field(audit, RULE_IWARP_CRC_DEFAULT, F_MPA_CRC, "so it asks for none");
	if (wire_get(reply, F_MPA_ENHANCED) != wire_get(request, F_MPA_ENHANCED))
		audit_report_field(audit, RULE_IWARP_RESPONDER_ENHANCED, F_MPA_ENHANCED,
				   "unlike the Request");
	if (!wire_has(request, F_MPA_ORD) || !wire_has(reply, F_MPA_ORD))
		return;

	if (wire_get(reply, F_MPA_PEER_TO_PEER) != wire_get(request, F_MPA_PEER_TO_PEER))
		audit_report_field(audit, RULE_IWARP_RESPONDER_PEER_TO_PEER, F_MPA_PEER_TO_PEER,
				   "unlike the Request");
	else if (wire_get(reply, F_MPA_PEER_TO_PEER) && !offers_rtr(reply))
		audit_report_field(audit, RULE_IWARP_RESPONDER_PEER_TO_PEER, F_MPA_PEER_TO_PEER,
				   "but no RTR type");
	if (wire_get(reply, F_MPA_ORD) > wire_get(request, F_MPA_IRD))
		audit_report_field(audit, RULE_IWARP_RESPONDER_ORD, F_MPA_ORD,
				   "above the Request's IRD");
	check_depth_left_unset(audit, request, F_MPA_ORD, F_MPA_IRD);
	check_depth_left_unset(audit, request, F_MPA_IRD, F_MPA_ORD);
}

static void check_reply(const struct audit *audit)
{
	const struct wire_msg *request = earlier(audit, TRACE_TO_DEVICE, WIRE_MPA_REQ);

	check_frame(audit);
	if (request && mpa_frame_is_valid(request) && !wire_get(audit->msg, F_MPA_REJECT))
		check_accepted_terms(audit, request);
}

/* Raw bytes count: a scenario may have built an FPDU by hand. */
static bool peer_has_sent_fpdu(const struct audit *audit)
{
	for (int type = WIRE_SEND; type <= WIRE_BYTES; type++)
		if (earlier(audit, TRACE_TO_DEVICE, type))
			return true;
	return false;
}

static void check_fpdu(const struct audit *audit)
{
	const struct wire_msg *own = earlier(audit, TRACE_FROM_DEVICE, WIRE_MPA_REQ);
	const struct wire_msg *peers =
		earlier(audit, TRACE_TO_DEVICE, own ? WIRE_MPA_REP : WIRE_MPA_REQ);
	const char *name = wire_type_name(audit->msg->type);

	if (own && !peers && !peer_has_sent_fpdu(audit))
		rule_report(&audit->sink, RULE_IWARP_INITIATOR_REQUEST, "%s came before the Reply",
			    name);
	/* RFC 6581 asks for a Terminate on errors in set-up, where RFC 5044 allows no FPDU. */
	if (!own && !peer_has_sent_fpdu(audit) && audit->msg->type != WIRE_TERMINATE)
		rule_report(&audit->sink, RULE_IWARP_RESPONDER_WAITS,
			    "%s came before the initiator's first FPDU", name);
	if (!own)
		own = earlier(audit, TRACE_FROM_DEVICE, WIRE_MPA_REP);

	if (wire_get(audit->msg, F_FPDU_CRC_ERROR) &&
	    ((own && wire_get(own, F_MPA_CRC)) ||
	     (peers && mpa_frame_is_valid(peers) && wire_get(peers, F_MPA_CRC))))
		rule_report(&audit->sink, RULE_IWARP_FPDU_CRC_SENT, "%s has a wrong CRC", name);
	if (audit->msg->type == WIRE_FPDU)
		audit_report_field(audit, RULE_IWARP_FPDU_FORMAT, F_RDMAP_OPCODE,
				   "which its length or tagged flag does not fit");
	if (earlier(audit, TRACE_FROM_DEVICE, WIRE_TERMINATE))
		rule_report(&audit->sink, RULE_IWARP_TERMINATE_LAST, "%s came after a Terminate",
			    name);
}

void audit_iwarp(const struct audit *audit)
{
	if (audit->msg->type == WIRE_MPA_REQ)
		check_request(audit);
	else if (audit->msg->type == WIRE_MPA_REP)
		check_reply(audit);
	else if (wire_type_is_fpdu(audit->msg->type))
		check_fpdu(audit);
}
