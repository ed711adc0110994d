// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "monitor/iwarp.h"

#include "base/minmax.h"
#include "iwarp/terms.h"
#include "wire/terminate.h"

#define STARTUP_FRAMES (BIT(WIRE_MPA_REQ) | BIT(WIRE_MPA_REP))
#define LONGEST_ULPDU 64768
#define TERMINATE_FLAGS_OFFSET 22
#define TERMINATE_RESERVED_BITS 0x1fff
/* What a Terminate may have attached. */
#define SEGMENT_LENGTH_SIZE 2
#define TAGGED_HEADER_SIZE 14
#define UNTAGGED_HEADER_SIZE 18
#define READ_HEADER_SIZE 28
#define TAGGED_FLAG 0x80
/* Raw bytes count: a scenario may have built an FPDU by hand. */
#define FPDUS (2 * BIT(WIRE_BYTES) - BIT(WIRE_SEND))

void monitor_record_iwarp(struct monitor_side *side, const struct wire_msg *msg)
{
	if (!(side->sent & STARTUP_FRAMES) && mpa_frame_is_valid(msg))
		memcpy(side->startup, msg->data, MIN(msg->len, sizeof(side->startup)));
	if (wire_has(msg, F_DDP_MSN) && wire_is_legal(msg, F_DDP_QUEUE))
		side->used_queues |= BIT(wire_get(msg, F_DDP_QUEUE));
}

/* Returns false if the side has sent no valid start-up frame. */
static bool load_startup_frame(const struct monitor_side *side, struct wire_msg *frame)
{
	frame->len = sizeof(side->startup);
	memcpy(frame->data, side->startup, frame->len);
	frame->type = wire_classify_startup(frame);
	return frame->type != WIRE_BYTES;
}

static bool asks_for_crc(const struct monitor_side *side)
{
	struct wire_msg frame;

	return load_startup_frame(side, &frame) && wire_get(&frame, F_MPA_CRC);
}

static bool offers_rtr(const struct wire_msg *frame)
{
	return wire_has(frame, F_MPA_ORD) &&
	       (wire_get(frame, F_MPA_RTR_SEND) || wire_get(frame, F_MPA_RTR_WRITE) ||
		wire_get(frame, F_MPA_RTR_READ));
}

static void check_frame(const struct monitor_context *ctx)
{
	const struct wire_msg *frame = ctx->msg;

	if (wire_get(frame, F_MPA_ENHANCED) && wire_get(frame, F_MPA_REVISION) < 2)
		monitor_report_field(ctx, RULE_IWARP_FRAME_ENHANCED_REVISION, F_MPA_REVISION,
				     "but is enhanced");
	if (wire_get(frame, F_MPA_ENHANCED) && !wire_has(frame, F_MPA_ORD))
		monitor_report_field(ctx, RULE_IWARP_FRAME_ENHANCED_WORD, F_MPA_PRIVATE_LENGTH,
				     "too little for an enhanced frame");
	if (offers_rtr(frame) && !wire_get(frame, F_MPA_PEER_TO_PEER))
		monitor_report_field(ctx, RULE_IWARP_FRAME_RTR_FLAGS_SENT, F_MPA_PEER_TO_PEER,
				     "but sets an RTR flag");
}

static void check_request(const struct monitor_context *ctx)
{
	check_frame(ctx);
	if (wire_get(ctx->msg, F_MPA_REJECT))
		monitor_report_field(ctx, RULE_IWARP_FRAME_REJECT_FLAG, F_MPA_REJECT,
				     "which only a Reply may set");
	if (mpa_terms_read(ctx->msg).peer_to_peer && wire_has(ctx->msg, F_MPA_ORD) &&
	    !offers_rtr(ctx->msg))
		monitor_report_field(ctx, RULE_IWARP_INITIATOR_RTR_OFFERED, F_MPA_PEER_TO_PEER,
				     "but no RTR type");
	/* Not judged on a Reply: after a Request that asks for CRCs, its flag changes nothing. */
	if (!ctx->from_capture && !wire_get(ctx->msg, F_MPA_CRC))
		monitor_report_field(ctx, RULE_IWARP_CRC_DEFAULT, F_MPA_CRC, "so it asks for none");
}

static void check_depth_left_unset(const struct monitor_context *ctx,
				   const struct wire_msg *request, enum wire_field_id asked,
				   enum wire_field_id answered, enum rule_id rule)
{
	if (wire_get(request, asked) == MPA_DEPTH_UNSET &&
	    wire_get(ctx->msg, answered) != MPA_DEPTH_UNSET)
		monitor_report_field(ctx, rule, answered, "where 0x3fff is due");
}

static void check_accepted_terms(const struct monitor_context *ctx, const struct wire_msg *request)
{
	const struct wire_msg *reply = ctx->msg;

	if (!ctx->from_capture && !wire_get(request, F_MPA_CRC) && !wire_get(reply, F_MPA_CRC))
		monitor_report_field(ctx, RULE_IWARP_CRC_DEFAULT, F_MPA_CRC, "so it asks for none");
	if (wire_get(reply, F_MPA_ENHANCED) != wire_get(request, F_MPA_ENHANCED))
		monitor_report_field(ctx,
				     wire_get(request, F_MPA_ENHANCED)
					     ? RULE_IWARP_RESPONDER_ENHANCED
					     : RULE_IWARP_RESPONDER_UNENHANCED,
				     F_MPA_ENHANCED, "unlike the Request");
	if (!wire_has(request, F_MPA_ORD) || !wire_has(reply, F_MPA_ORD))
		return;

	if (wire_get(reply, F_MPA_PEER_TO_PEER) != wire_get(request, F_MPA_PEER_TO_PEER))
		monitor_report_field(ctx, RULE_IWARP_RESPONDER_PEER_TO_PEER, F_MPA_PEER_TO_PEER,
				     "unlike the Request");
	else if (wire_get(reply, F_MPA_PEER_TO_PEER) && !offers_rtr(reply))
		monitor_report_field(ctx, RULE_IWARP_RESPONDER_RTR_SUPPORTED, F_MPA_PEER_TO_PEER,
				     "but no RTR type");
	if (wire_get(reply, F_MPA_ORD) > wire_get(request, F_MPA_IRD))
		monitor_report_field(ctx, RULE_IWARP_RESPONDER_ORD, F_MPA_ORD,
				     "above the Request's IRD");
	check_depth_left_unset(ctx, request, F_MPA_ORD, F_MPA_IRD, RULE_IWARP_RESPONDER_ORD_UNSET);
	check_depth_left_unset(ctx, request, F_MPA_IRD, F_MPA_ORD, RULE_IWARP_RESPONDER_IRD_UNSET);
}

static void check_reply(const struct monitor_context *ctx)
{
	struct wire_msg request;

	check_frame(ctx);
	if (!ctx->from_capture && !ctx->peer->sent)
		rule_report(ctx->sink, RULE_IWARP_RESPONDER_VALIDATES,
			    "a Reply came before any Request");
	if (load_startup_frame(ctx->peer, &request) && request.type == WIRE_MPA_REQ &&
	    !wire_get(ctx->msg, F_MPA_REJECT))
		check_accepted_terms(ctx, &request);
}

/* A capture cannot show these: what should have come first may be lost or late. */
static void check_order(const struct monitor_context *ctx)
{
	const char *name = wire_type_name(ctx->msg->type);
	bool initiator = ctx->own->sent & BIT(WIRE_MPA_REQ);

	if (initiator && !(ctx->peer->sent & (STARTUP_FRAMES | FPDUS)))
		rule_report(ctx->sink, RULE_IWARP_INITIATOR_WAITS, "%s came before the Reply",
			    name);
	/* RFC 6581 asks for a Terminate on errors in set-up, where RFC 5044 allows no FPDU. */
	if (!initiator && !(ctx->peer->sent & FPDUS) && ctx->msg->type != WIRE_TERMINATE)
		rule_report(ctx->sink, RULE_IWARP_RESPONDER_WAITS,
			    "%s came before the initiator's first FPDU", name);
}

/* RFC 7306 adds the opcodes 8 to 11, for immediate data and atomics. */
static bool is_of_a_later_rfc(const struct wire_msg *fpdu)
{
	return wire_get(fpdu, F_RDMAP_OPCODE) > 7 && !wire_get(fpdu, F_DDP_TAGGED);
}

static void check_markers(const struct monitor_context *ctx)
{
	uint64_t error = wire_get(ctx->msg, F_FPDU_MARKER_ERROR);

	/* Anything in the upper half is far likelier to be data than a marker. */
	if (error)
		monitor_report_field(ctx,
				     error > 0xffff ? RULE_IWARP_MARKERS_SPACING
				     : error > 3    ? RULE_IWARP_MARKERS_POINTER
						    : RULE_IWARP_MARKERS_RESERVED_SENT,
				     F_FPDU_MARKER_ERROR, "so a marker is wrong or missing");
}

static void check_queue(const struct monitor_context *ctx)
{
	const struct wire_msg *fpdu = ctx->msg;
	uint64_t queue = wire_get(fpdu, F_DDP_QUEUE);
	struct wire_msg usual;

	wire_init(&usual, fpdu->type);
	if (queue != wire_get(&usual, F_DDP_QUEUE))
		monitor_report_field(ctx, RULE_IWARP_RDMAP_OPCODE, F_DDP_QUEUE,
				     "which is not its opcode's");
	else if (!(ctx->own->used_queues & BIT(queue)) && !(ctx->own->sent & ONLY(FPDU)) &&
		 wire_get(fpdu, F_DDP_MSN) != 1)
		monitor_report_field(ctx, RULE_IWARP_DDP_FIRST_MSN, F_DDP_MSN,
				     "but is the first on its queue");
}

/* A direction of a stream is whole and in order as far as it is judged, in a capture too. */
static void check_first_fpdu(const struct monitor_context *ctx)
{
	const char *name = wire_type_name(ctx->msg->type);
	struct wire_msg request, reply;

	if (!load_startup_frame(ctx->own, &request) || request.type != WIRE_MPA_REQ ||
	    !load_startup_frame(ctx->peer, &reply) || reply.type != WIRE_MPA_REP ||
	    ctx->msg->type == WIRE_TERMINATE)
		return;
	if (wire_get(&reply, F_MPA_REJECT))
		rule_report(ctx->sink, RULE_IWARP_INITIATOR_REJECTED,
			    "%s came after a rejecting Reply", name);
	else if (mpa_terms_read(&request).peer_to_peer && mpa_terms_read(&reply).peer_to_peer &&
		 !mpa_is_rtr(ctx->msg, mpa_terms_read(&reply).rtr))
		rule_report(ctx->sink,
			    mpa_is_rtr(ctx->msg, MPA_RTR_ANY) ? RULE_IWARP_INITIATOR_RTR
							      : RULE_IWARP_INITIATOR_RTR_FIRST,
			    "the first FPDU is %s, and no RTR that the Reply allows", name);
}

static size_t announced_size(const struct wire_msg *terminate, const uint8_t *attached, size_t len)
{
	size_t size = wire_get(terminate, F_TERMINATE_HAS_READ_HEADER) ? READ_HEADER_SIZE : 0;
	bool untagged = len > SEGMENT_LENGTH_SIZE && !(attached[SEGMENT_LENGTH_SIZE] & TAGGED_FLAG);

	if (wire_get(terminate, F_TERMINATE_HAS_DDP_HEADER))
		return size + SEGMENT_LENGTH_SIZE +
		       (untagged ? UNTAGGED_HEADER_SIZE : TAGGED_HEADER_SIZE);
	return size + (wire_get(terminate, F_TERMINATE_HAS_LENGTH) ? SEGMENT_LENGTH_SIZE : 0);
}

static void check_terminate(const struct monitor_context *ctx)
{
	unsigned int cause = terminate_cause(ctx->msg);
	unsigned int reserved =
		load_be(ctx->msg->data + TERMINATE_FLAGS_OFFSET, 2) & TERMINATE_RESERVED_BITS;
	size_t len;
	const uint8_t *attached = wire_get_bytes(ctx->msg, F_TERMINATE_ATTACHED, &len);
	size_t announced = announced_size(ctx->msg, attached, len);

	/* An unknown layer has been reported as an illegal value. */
	if (!terminate_cause_name(cause) && wire_is_legal(ctx->msg, F_TERMINATE_LAYER))
		rule_report(ctx->sink, RULE_IWARP_TERMINATE_FORMAT,
			    "TERMINATE has the cause %u/%u/%u, which is not registered",
			    cause >> 12, cause >> 8 & 15, cause & 255);
	else if (reserved)
		rule_report(ctx->sink, RULE_IWARP_TERMINATE_FORMAT,
			    "TERMINATE sets the reserved bits %#x", reserved);
	else if (len < announced)
		rule_report(
			ctx->sink, RULE_IWARP_TERMINATE_FORMAT,
			"TERMINATE has %zu bytes attached, where its flags announce at least %zu",
			len, announced);
}

static void check_fpdu(const struct monitor_context *ctx)
{
	const char *name = wire_type_name(ctx->msg->type);

	if (!ctx->from_capture)
		check_order(ctx);
	check_markers(ctx);
	if (wire_get(ctx->msg, F_FPDU_MARKER_ERROR) > 3)
		return;
	if (wire_get(ctx->msg, F_FPDU_CRC_ERROR) &&
	    (asks_for_crc(ctx->own) || asks_for_crc(ctx->peer)))
		rule_report(ctx->sink, RULE_IWARP_FPDU_CRC_SENT, "%s has a wrong CRC", name);
	if (ctx->msg->type == WIRE_FPDU && !is_of_a_later_rfc(ctx->msg))
		monitor_report_field(ctx, RULE_IWARP_RDMAP_OPCODE, F_RDMAP_OPCODE,
				     "which its length or tagged flag does not fit");
	if (wire_get(ctx->msg, F_FPDU_LENGTH) > LONGEST_ULPDU)
		monitor_report_field(ctx, RULE_IWARP_FPDU_LENGTH_LIMIT, F_FPDU_LENGTH,
				     "which is too long");
	if (wire_has(ctx->msg, F_DDP_MSN))
		check_queue(ctx);
	if (ctx->msg->type == WIRE_TERMINATE)
		check_terminate(ctx);
	if (!(ctx->own->sent & FPDUS))
		check_first_fpdu(ctx);
	if (ctx->own->sent & BIT(WIRE_TERMINATE))
		rule_report(ctx->sink, RULE_IWARP_TERMINATE_LAST, "%s came after a Terminate",
			    name);
}

void monitor_check_iwarp(const struct monitor_context *ctx)
{
	if (ctx->msg->type == WIRE_MPA_REQ)
		check_request(ctx);
	else if (ctx->msg->type == WIRE_MPA_REP)
		check_reply(ctx);
	else if (wire_type_is_fpdu(ctx->msg->type))
		check_fpdu(ctx);
}
