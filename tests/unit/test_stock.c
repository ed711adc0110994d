// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <unistd.h>

#include "reports/expectations_read.h"
#include "reports/expectations_stock.h"
#include "reports/files.h"
#include "support.h"

static const char *const files[][2] = {
	{ "rxe.expect", "a skip\nb skip\nc skip" },
	{ "rxe-6.1.expect", "use rxe.expect\na crash" },
	{ "rxe-6.13.expect", "use rxe.expect" },
	{ "rxe-7.3.expect", "use rxe.expect\nb crash\nc crash" },
	{ "rxe-uml.expect", "c pass" },
	{ "rxe-7.3-uml.expect", "b pass" },
	{ "siw-6.8.expect", "" },
};

/* The version, the machine, the merged entries and the baseline. */
static const char *const cases[][4] = {
	{ "6.1.0-40-amd64", NULL, "b skip,c skip,a crash,", "stock Linux 6.1 over rxe" },
	{ "6.13", "qemu", "a skip,b skip,c skip,", "stock Linux 6.13 over rxe" },
	{ "6.13", "uml", "a skip,b skip,c pass,", "stock Linux 6.13 over rxe on uml" },
	{ "7.3.0-rc1", "uml", "a skip,c pass,b pass,", "stock Linux 7.3 over rxe on uml" },
	{ "6.6", NULL, "b skip,c skip,a crash,",
	  "stock Linux 6.1 over rxe, the nearest to 6.6, which has no results of its own" },
	{ "6.7", NULL, "a skip,b skip,c skip,",
	  "stock Linux 6.13 over rxe, the nearest to 6.7, which has no results of its own" },
	{ "6.19", NULL, "a skip,b crash,c crash,",
	  "stock Linux 7.3 over rxe, the nearest to 6.19, which has no results of its own" },
	{ "mine", NULL, "", "" },
};

static void check_case(const char *directory, const char *const *row)
{
	struct stock_query query = { "rxe", row[0], row[1] };
	struct expectations stock;
	json_t *head = json_object();
	struct text entries = { 0 };
	struct error error;

	assert_int_equal(!expectations_of_stock(&stock, &query, directory, head, &error),
			 !!*row[3]);
	for (size_t i = 0; i < stock.count; i++)
		text_add(&entries, "%s %s,", stock.entries[i].id,
			 verdict_name(stock.entries[i].verdict));
	assert_string_equal(text_str(&entries), row[2]);
	assert_string_equal(text_at(head, "baseline"), row[3]);
	text_free(&entries);
	json_decref(head);
	expectations_free(&stock);
}

static void the_nearest_series_is_taken_with_the_machines_differences(void **state)
{
	char directory[] = "/tmp/rdmadrill-stock-XXXXXX";
	struct error error;

	assert_non_null(mkdtemp(directory));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct text text = { 0 };

		text_add(&text, "format 1\n%s\n", files[i][1]);
		assert_int_equal(write_into(directory, files[i][0], &text, &error), 0);
		text_free(&text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_case(directory, cases[i]);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		remove_from(directory, files[i][0]);
	rmdir(directory);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		the_nearest_series_is_taken_with_the_machines_differences) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
