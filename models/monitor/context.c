// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "monitor/context.h"

void monitor_report_field(const struct monitor_context *ctx, enum rule_id rule,
			  enum wire_field_id field, const char *complaint)
{
	struct text value = { 0 };

	wire_print_value(&value, ctx->msg, field);
	rule_report(ctx->sink, rule, "%s has %s=%s, %s", wire_type_name(ctx->msg->type),
		    wire_field(field)->name, text_str(&value), complaint);
	text_free(&value);
}
