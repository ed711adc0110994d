// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "remote/new_lines.h"
#include "support.h"

static void only_what_the_log_has_gained_is_new(void **state)
{
	/* The log before, the log now, and what is new. */
	static const char *const cases[][3] = {
		{ "", "a\nb", "a\nb\n" },
		{ "a\noops\na\n", "a\noops\na\n", "" },
		{ "a\n", "", "" },
		{ "a\n", "a\noops\na\n", "oops\na\n" },
		{ "a\noops\na\n", "a\noops\na\noops\na\n", "oops\na\n" },
		/* A ring that has lost its start, or all that it had */
		{ "oops\na\nb\n", "b\noops\na\nb\n", "oops\na\nb\n" },
		{ "a\na\na\nb\n", "a\na\nb\nc\n", "c\n" },
		{ "a\n", "oops\na\n", "oops\n" },
		{ "oops\na\n", "oops\nb\n", "oops\nb\n" },
		/* A line that was still being written */
		{ "oops\nli", "oops\nline\n", "line\n" },
		/* A heading, a last word of ssh, and the newest first */
		{ "until 1\noops\n", "until 2\noops\na\n", "until 2\na\n" },
		{ "oops\nclosed\n", "oops\noops\nclosed\n", "oops\n" },
		{ "b\noops\n", "c\nb\noops\n", "c\n" },
		/* dmesg's times of day move, but the kernel's own and the journal's do not. */
		{ "[Tue Dec 29 02:00:00 2026] oops\n", "[Tue Dec 29 02:00:01 2026] oops\n", "" },
		{ "2026-12-29T02:00:00,000001+00:00 oops\n",
		  "2026-12-29T02:00:00,000002+00:00 oops\n", "" },
		{ "[ 1.0] oops\n", "[ 2.0] oops\n", "[ 2.0] oops\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct seen_lines seen = { 0 };
		struct text log = { 0 }, lines = { 0 };

		for (int round = 0; round < 2; round++) {
			text_free(&lines);
			text_add(&log, "%s", cases[i][round]);
			new_lines_take(&seen, &log, &lines);
			text_free(&log);
		}
		assert_string_equal(text_str(&lines), cases[i][2]);
		text_free(&lines);
		free(seen.hashes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_what_the_log_has_gained_is_new) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
