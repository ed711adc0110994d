/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The rules that hold for every message from the device, whatever a scenario asks about it. */

#include "rules/rules.h"
#include "rules/trace.h"

struct audit {
	const struct trace *before; /* all that came before the message */
	int conn;
	const struct wire_msg *msg;
	struct rule_sink sink;
};

void audit_message(const struct audit *audit);

/* The parts of audit_message(). */
void audit_ibcm(const struct audit *audit);
void audit_iwarp(const struct audit *audit);
void audit_report_field(const struct audit *audit, enum rule_id rule, enum wire_field_id field,
			const char *complaint);
