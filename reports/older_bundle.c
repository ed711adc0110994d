// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/older_bundle.h"

#include <string.h>

#include "base/minmax.h"

/* What breaking the rule came to in the stored entry. */
static enum verdict stored_verdict_of(const json_t *stored, const char *rule)
{
	const json_t *finding;

	FOR_EACH_ITEM(finding, json_object_get(stored, "findings"))
		if (!strcmp(text_at(finding, "rule"), rule))
			return strcmp(text_at(finding, "level"), rule_level_name(RULE_MUST))
				       ? VERDICT_WARN
				       : VERDICT_FAIL;
	return VERDICT_PASS;
}

static bool is_revised_since(enum rule_id rule, const json_t *document)
{
	return rule_revised_in(rule) &&
	       strverscmp(text_at(document, "version"), rule_revised_in(rule)) < 0;
}

bool older_result_is_explained(const json_t *document, const json_t *stored,
			       const struct result *result)
{
	enum verdict worst = VERDICT_PASS;

	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++) {
		const char *id = rule_get(rule)->id;
		enum verdict was = stored_verdict_of(stored, id);
		enum verdict is =
			result_breaks(result, rule) ? verdict_of_breaking(rule) : VERDICT_PASS;

		if ((was != VERDICT_PASS) != json_lists(json_object_get(stored, "rules"), id) ||
		    (is > was && !is_revised_since(rule, document)))
			return false;
		worst = MAX(was, worst);
	}
	if (result->verdict == VERDICT_CRASH || result->verdict == VERDICT_ERROR)
		worst = result->verdict;
	else if (worst == VERDICT_PASS && !result->completed)
		worst = VERDICT_SKIP;
	return verdict_named(text_at(stored, "verdict")) == worst;
}

/* Moves *@report behind the next mark of an outcome, and returns that mark. Null at the end. */
static const char *next_outcome(const char **report)
{
	static const char *const marks[] = {
		/* JUnit */
		"<testcase ",
		"<failure",
		"<error",
		"<skipped",
		/* KTAP */
		"\nok ",
		"\nnot ok ",
		" # SKIP",
		" # XFAIL",
		/* The page's copy of the results */
		"\"verdict\":\"pass\"",
		"\"verdict\":\"warn\"",
		"\"verdict\":\"fail\"",
		"\"verdict\":\"crash\"",
		"\"verdict\":\"skip\"",
		"\"verdict\":\"error\"",
	};

	for (; *(*report += strcspn(*report, "<\n \"")); ++*report)
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
			if (!strncmp(*report, marks[i], strlen(marks[i]))) {
				++*report;
				return marks[i];
			}
	return NULL;
}

bool older_report_agrees(const char *stored, const char *made)
{
	const char *mark;

	do {
		mark = next_outcome(&made);
		if (mark != next_outcome(&stored))
			return false;
	} while (mark);
	return true;
}
