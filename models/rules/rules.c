// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rules/rules.h"

#define IBTA(evidence) "IBTA volume 1 chapter 12; agree: " evidence

static const struct rule rules[RULE_COUNT] = {
#define RULE(constant, id, level, source, text) \
	[RULE_##constant] = { id, RULE_##level, source, text },
#include "rules/rules.def"
#undef RULE
};

const struct rule *rule_get(enum rule_id id)
{
	return &rules[id];
}

const char *rule_level_name(enum rule_level level)
{
	return level == RULE_MUST ? "must" : "should";
}

void rule_report(const struct rule_sink *sink, enum rule_id rule, const char *format, ...)
{
	struct text detail = { 0 };
	va_list args;

	va_start(args, format);
	text_vadd(&detail, format, args);
	va_end(args);
	sink->broken(sink->owner, rule, text_str(&detail));
	text_free(&detail);
}
