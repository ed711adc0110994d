/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The message that is being checked, with all that a check may need to know about it.
 * Between the library's own files.
 */

#include "monitor/monitor.h"

struct monitor_context {
	const struct wire_msg *msg;
	const struct monitor_side *own, *peer;	 /* own is the message's sender */
	bool from_capture, tangled, raw_private; /* as in struct monitor */
	const struct rule_sink *sink;
};

/* Reports that @field breaks @rule. The text names the field and its value, then @complaint. */
void monitor_report_field(const struct monitor_context *ctx, enum rule_id rule,
			  enum wire_field_id field, const char *complaint);
