// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rules/audit.h"

void audit_report_field(const struct audit *audit, enum rule_id rule, enum wire_field_id field,
			const char *complaint)
{
	struct text value = { 0 };

	wire_print_value(&value, audit->msg, field);
	rule_report(&audit->sink, rule, "%s has %s=%s, %s", wire_type_name(audit->msg->type),
		    wire_field(field)->name, text_str(&value), complaint);
	text_free(&value);
}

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
	{ F_MPA_RAW_PRIVATE, RULE_IWARP_FRAME_FORMAT },
	{ F_FPDU_PAD, RULE_IWARP_FPDU_FORMAT },
	{ F_FPDU_MARKER_ERROR, RULE_IWARP_FPDU_MARKERS },
	{ WIRE_FIELD_COUNT, RULE_IWARP_FPDU_FORMAT },
};

void audit_message(const struct audit *audit)
{
	size_t row = 0;

	for (enum wire_field_id id = 0; id < WIRE_FIELD_COUNT; id++) {
		if (id > value_rules[row].up_to)
			row++;
		if (wire_has(audit->msg, id) && !wire_is_legal(audit->msg, id))
			audit_report_field(audit, value_rules[row].rule, id, "which is not legal");
	}
	(wire_type_protocol(audit->msg->type) == WIRE_IBCM ? audit_ibcm : audit_iwarp)(audit);
}
