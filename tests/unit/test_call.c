// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/call.h"
#include "support.h"

static void assert_note(const char *call, const char *key_read, const char *answer,
			const char *expected)
{
	char note[CALL_NOTE_SIZE];
	struct line line;
	struct arguments arguments = { &line };

	assert_int_equal(line_parse(&line, call), 0);
	argument_number(&arguments, key_read);
	call_check(&arguments, answer, note);
	assert_string_equal(note, expected);
}

static void a_function_is_held_against_its_row(void **state)
{
	assert_note("listen id=1 backlog=2 unknown=3", "backlog", "", "");
	assert_note("listen id=1 backlog=2 afonly=0", "backlog", "", " ignored=afonly");
	assert_note("query id=1", "", " state=3 ird=1", "");
	assert_note("query id=1", "", " state=3 ir=1", " undeclared=ir");
	assert_note("describe", "", " name=any", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_function_is_held_against_its_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
