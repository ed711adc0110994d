// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "monitor/monitor.h"

#include "monitor/ibcm.h"
#include "monitor/iwarp.h"
#include "monitor/states.h"

/* Which rule an illegal value breaks: that of the first row whose fields reach far enough. */
static const struct {
	enum wire_field_id up_to;
	enum rule_id rule;
} value_rules[] = {
	{ F_DETH_QPN, RULE_IBCM_MESSAGE_FRAMING },
	{ F_ICRC_ERROR, RULE_IBCM_MESSAGE_ICRC },
	{ F_MAD_MODIFIER, RULE_IBCM_MESSAGE_FRAMING },
	{ F_MAD_DATA, RULE_IBCM_MESSAGE_VALUES },
	{ F_MPA_RESERVED, RULE_IWARP_FRAME_RESERVED_SENT },
	{ F_MPA_REVISION, RULE_IWARP_FRAME_REVISION_SENT },
	{ F_MPA_RAW_PRIVATE, RULE_IWARP_FRAME_LENGTH_LIMIT },
	{ F_FPDU_PAD, RULE_IWARP_FPDU_PAD_SENT },
	{ F_FPDU_MARKER_ERROR, RULE_NONE }, /* which rule depends on which bits */
	{ F_RDMAP_RESERVED, RULE_IWARP_DDP_VERSION },
	{ F_FPDU_PAYLOAD, RULE_IWARP_RDMAP_OPCODE },
	{ WIRE_FIELD_COUNT, RULE_IWARP_TERMINATE_FORMAT },
};

static bool is_exempt(const struct monitor_context *ctx, enum wire_field_id id)
{
	/* A response that refuses a class or its version gives it back. */
	if (id == F_MAD_CLASS || id == F_MAD_CLASS_VERSION)
		return wire_get(ctx->msg, F_MAD_STATUS);
	return ctx->raw_private && wire_field(id)->when == WIRE_WHEN_IP_CM;
}

static void check_values(const struct monitor_context *ctx)
{
	size_t row = 0;

	for (enum wire_field_id id = wire_next_illegal(ctx->msg, 0); id < WIRE_FIELD_COUNT;
	     id = wire_next_illegal(ctx->msg, id + 1)) {
		while (id > value_rules[row].up_to)
			row++;
		if (value_rules[row].rule && !is_exempt(ctx, id))
			monitor_report_field(ctx, value_rules[row].rule, id, "which is not legal");
	}
}

void monitor_count_input(struct monitor_inputs *inputs, const struct wire_msg *msg)
{
	/* What counts is what the receiver will take it for. */
	uint32_t type = BIT(wire_classify_mad(msg));

	inputs->again |= inputs->once & type;
	inputs->once |= type;
}

void monitor_see(struct monitor *monitor, int side, const struct wire_msg *msg,
		 const struct rule_sink *sink)
{
	struct monitor_side *own = &monitor->sides[side];
	struct monitor_context ctx = { msg,
				       own,
				       &monitor->sides[!side],
				       monitor->from_capture,
				       monitor->tangled,
				       monitor->raw_private,
				       sink };
	bool ibcm = wire_type_protocol(msg->type) == WIRE_IBCM;

	if (sink && (ibcm || !monitor->tangled || !wire_type_is_fpdu(msg->type))) {
		check_values(&ctx);
		(ibcm ? monitor_check_ibcm : monitor_check_iwarp)(&ctx);
	}
	if (sink && ibcm && monitor->inputs && !monitor->tangled)
		monitor_follow_states(&ctx, monitor->inputs, own->endpoints);
	(ibcm ? monitor_record_ibcm : monitor_record_iwarp)(own, msg);
	own->sent |= BIT(msg->type);
}
