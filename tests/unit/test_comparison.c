// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "reports/comparison.h"
#include "reports/expectations_read.h"
#include "support.h"

/* A letter is a result: a pass, with a note N or M, breaking A or Both, crash, skip or error. */
static const struct row {
	const char *own, *baseline; /* every run that must be made, in order */
	const char *gate;
	bool hunts_races;
} rows[] = {
	{ "p", "", "passes" },
	{ "e", "", "error" },
	{ "a", "a", "passes" },
	{ "aaa", "ppp", "fails" },
	{ "bbb", "aaa", "fails" },
	{ "nnn", "mmm", "fails" },
	{ "sss", "ppp", "fails" },
	{ "c", "ppp", "fails" },
	{ "c", "pc", "passes" },
	/* Fixes, and one that uncovers another failure */
	{ "a", "b", "passes" },
	{ "n", "c", "passes" },
	{ "aaa", "ccc", "fails" },
	/* Races: in both, only in the change, and one that never comes back */
	{ "aaa", "ppa", "passes" },
	{ "apapp", "ppppa", "passes" },
	{ "apappp", "pppppp", "fails" },
	{ "appppp", "pppppp", "unsteady" },
	{ "a", "ppp", "fails", true },
	/* An error vouches for nothing. */
	{ "a", "ea", "passes" },
	{ "a", "eee", "error" },
	{ "c", "eee", "error" },
	{ "aee", "ppp", "fails" },
};

struct script {
	const char *own, *baseline;
	struct result result;
};

static void make_result(struct result *result, char letter)
{
	static struct scenario scenario = { .id = "s" };

	assert_true(letter);
	*result = (struct result){ .scenario = &scenario };
	if (letter == 'a' || letter == 'b')
		result_add_finding(result, rule_find("ibcm.message.tid"), 0, "");
	if (letter == 'b')
		result_add_finding(result, rule_find("rdmacm.qp.follows"), 0, "");
	if (letter == 'n' || letter == 'm')
		result_set_note(result, "way", text_format("%c", letter));
	if (letter == 'e')
		result_set_error(result, "stalled");
	else
		result_conclude(result, letter == 's' ? "lacking" : "");
	if (letter == 'c')
		result->verdict = VERDICT_CRASH;
}

static const struct result *run_next(struct script *script, const char **letters)
{
	result_free(&script->result);
	make_result(&script->result, *(*letters)++);
	return &script->result;
}

static const struct result *run_baseline(void *script)
{
	return run_next(script, &((struct script *)script)->baseline);
}

static const struct result *run_again(void *script)
{
	return run_next(script, &((struct script *)script)->own);
}

static const char *gate_of(const struct comparison *comparison, const struct result *result)
{
	char *text = text_format("format 1\n%s", text_str(&comparison->lines));
	struct expectations expected;
	struct error error;
	bool allowed;

	assert_int_equal(expectations_from_text(&expected, "baseline", text, &error), 0);
	allowed = expectations_allow(&expected, result);
	expectations_free(&expected);
	free(text);
	if (result->verdict == VERDICT_ERROR)
		return "error";
	return !allowed ? "fails" : comparison->unsteady ? "unsteady" : "passes";
}

static void only_a_difference_that_lasts_fails(void **state)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		struct script script = { row->own + 1, row->baseline };
		struct comparison comparison = { run_baseline, run_again, &script,
						 row->hunts_races };
		struct result result;

		make_result(&result, *row->own);
		assert_int_equal(compare_with_baseline(&comparison, &result), 0);
		if (strcmp(gate_of(&comparison, &result), row->gate) != 0 || *script.own ||
		    *script.baseline)
			fail_msg("%s against %s: %s", row->own, row->baseline,
				 gate_of(&comparison, &result));
		text_free(&comparison.lines);
		result_free(&script.result);
		result_free(&result);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_a_difference_that_lasts_fails) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
