// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/audit.h"

#define MOST_PROBLEMS 50

void audit_add_problem(struct audit *audit, const char *format, ...)
{
	va_list args;

	if (audit->problem_count++ >= MOST_PROBLEMS)
		return;
	va_start(args, format);
	text_vadd(&audit->problems, format, args);
	va_end(args);
	text_add(&audit->problems, "\n");
}
