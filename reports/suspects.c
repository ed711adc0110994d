// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/suspects.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "reports/changes.h"

#define MOST_SHOWN 3  /* functions or files of each kind */
#define MOST_RANGES 4 /* of one function's lines */

/* How many scenarios have reached a line: those that fail the run, and the others. */
struct tally {
	size_t failing, others;
	size_t maybe_failing, maybe_others;
};

static void count_marks(struct tally *tallies, size_t count, const char *list, const json_t *entry)
{
	const char *marks = text_at(entry, "changed_lines");
	bool fails = flag_at(entry, "fails_run");
	/* A result that was resumed or joined may be about another list of lines. */
	bool fits =
		strlen(marks) == strlen(list) + 1 + count && !strncmp(marks, list, strlen(list));

	for (size_t i = 0; i < count; i++) {
		int mark = fits ? marks[strlen(list) + 1 + i] : LINE_UNDECIDED;

		if (mark == LINE_REACHED)
			(*(fails ? &tallies[i].failing : &tallies[i].others))++;
		else if (mark != LINE_NOT_REACHED)
			(*(fails ? &tallies[i].maybe_failing : &tallies[i].maybe_others))++;
	}
}

/* The lines of one function make one group. They come in the order of their file. */
static json_t *add_to_group(json_t *groups, const json_t *line)
{
	json_t *group = json_array_get(groups, json_array_size(groups) - 1);

	if (!group || strcmp(text_at(group, "file"), text_at(line, "file")) != 0 ||
	    strcmp(text_at(group, "function"), text_at(line, "function")) != 0) {
		group = json_pack("{ss ss s[] s[]}", "file", text_at(line, "file"), "function",
				  text_at(line, "function"), "lines", "deleted");
		json_array_append_new(groups, group);
	}
	json_array_append_new(
		json_object_get(group, flag_at(line, "deleted") ? "deleted" : "lines"),
		json_integer(integer_at(line, "line")));
	return group;
}

/*
 * A function ranks by its best line. The score is the square of Ochiai's: the share of the failing
 * scenarios that reach the line, times their share of all that reach it. A doubt halves it.
 */
static void add_suspect(json_t *suspects, const json_t *line, const struct tally *tally,
			size_t all_failing)
{
	bool certain = tally->failing;
	size_t failing = certain ? tally->failing : tally->maybe_failing;
	size_t others = tally->others + (certain ? 0 : tally->maybe_others);
	double score = (double)failing / (double)all_failing * (double)failing /
		       (double)(failing + others) / (certain ? 1 : 2);
	json_t *group = add_to_group(suspects, line);

	if (score <= number_at(group, "score"))
		return;
	json_put(group, "score", json_real(score));
	json_put(group, "certain", json_boolean(certain));
	json_put(group, "failing", json_integer((json_int_t)failing));
	json_put(group, "others", json_integer((json_int_t)others));
}

/* Equal scores keep their order. */
static void rank(json_t *suspects)
{
	for (size_t i = 1; i < json_array_size(suspects); i++) {
		json_t *each = json_array_get(suspects, i);
		size_t place = i;

		while (place && number_at(json_array_get(suspects, place - 1), "score") <
					number_at(each, "score"))
			place--;
		json_array_insert(suspects, place, each);
		json_array_remove(suspects, i + 1);
	}
}

static size_t count_failing(const json_t *document)
{
	const json_t *entry;
	size_t count = 0;

	FOR_EACH_ITEM(entry, json_object_get(document, "results"))
		count += flag_at(entry, "fails_run");
	return count;
}

void suspects_complete(json_t *document)
{
	json_t *changes = json_copy(json_object_get(document, "changes"));
	const json_t *lines = json_object_get(changes, "lines"), *line, *entry;
	size_t count = json_array_size(lines), failing = count_failing(document);
	json_t *suspects, *unreached, *undecided;
	struct tally *tallies;

	if (!changes)
		return;
	tallies = alloc_zeroed(count * sizeof(*tallies));
	FOR_EACH_ITEM(entry, json_object_get(document, "results"))
		count_marks(tallies, count, text_at(changes, "list"), entry);
	json_put(changes, "suspects", suspects = json_array());
	json_put(changes, "unreached", unreached = json_array());
	json_put(changes, "undecided", undecided = json_array());
	FOR_EACH_ITEM(line, lines) {
		const struct tally *tally = &tallies[line_index];

		/* Outside a function there is nothing to run through. */
		if (tally->failing || (tally->maybe_failing && *text_at(line, "function")))
			add_suspect(suspects, line, tally, failing);
		if (!tally->failing && !tally->others && !flag_at(line, "declaration"))
			add_to_group(tally->maybe_failing || tally->maybe_others ? undecided
										 : unreached,
				     line);
	}
	rank(suspects);
	json_put(document, "changes", changes);
	free(tallies);
}

static json_int_t integer_in(const json_t *array, size_t index)
{
	return json_integer_value(json_array_get(array, index));
}

static void add_ranges(struct text *out, const json_t *lines)
{
	for (size_t i = 0, ranges = 0; i < json_array_size(lines); i++) {
		size_t first = i;

		if (ranges++ == MOST_RANGES) {
			text_add(out, ",...");
			return;
		}
		while (integer_in(lines, i + 1) == integer_in(lines, i) + 1)
			i++;
		text_add(out, "%s%lld", first ? "," : "", integer_in(lines, first));
		if (i > first)
			text_add(out, "-%lld", integer_in(lines, i));
	}
}

/* As in "cm_rtu_handler() at cm.c:2630-2631, deleted at 2640". */
static void add_group(struct text *out, const json_t *group)
{
	const json_t *lines = json_object_get(group, "lines"),
		     *deleted = json_object_get(group, "deleted");

	if (*text_at(group, "function"))
		text_add(out, "%s() at ", text_at(group, "function"));
	text_add(out, "%s:", text_at(group, "file"));
	add_ranges(out, json_array_size(lines) ? lines : deleted);
	if (json_array_size(deleted))
		text_add(out, "%s", json_array_size(lines) ? ", deleted at " : " (deleted)");
	if (json_array_size(deleted) && json_array_size(lines))
		add_ranges(out, deleted);
}

static void explain_groups(struct text *out, const char *heading, const json_t *groups,
			   size_t all_failing)
{
	size_t count = json_array_size(groups);

	if (count)
		text_add(out, "  %s:\n", heading);
	for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
		const json_t *group = json_array_get(groups, i);

		text_add(out, "    ");
		add_group(out, group);
		if (json_object_get(group, "failing"))
			text_add(out, ": %s%lld of %zu failing, %lld other%s",
				 flag_at(group, "certain") ? "" : "perhaps ",
				 integer_at(group, "failing"), all_failing,
				 integer_at(group, "others"),
				 integer_at(group, "others") == 1 ? "" : "s");
		text_add(out, "\n");
	}
	if (count > MOST_SHOWN)
		text_add(out, "    and %zu more, in the report\n", count - MOST_SHOWN);
}

static void explain_unmeasured(struct text *out, const json_t *changes)
{
	const json_t *files = json_object_get(changes, "unmeasured");
	size_t shown = MIN(json_array_size(files), MOST_SHOWN);

	for (size_t i = 0; i < shown; i++)
		text_add(out, "%s%s", i ? ", " : "  Not measured: ", text_in(files, i));
	if (integer_at(changes, "unmeasured_count") > (json_int_t)shown)
		text_add(out, " and %lld more",
			 integer_at(changes, "unmeasured_count") - (json_int_t)shown);
	text_add(out, "%s", shown ? "\n" : "");
}

void suspects_explain(struct text *out, const json_t *document)
{
	const json_t *changes = json_object_get(document, "changes");
	const json_t *suspects = json_object_get(changes, "suspects"),
		     *unreached = json_object_get(changes, "unreached"),
		     *undecided = json_object_get(changes, "undecided");
	bool has_lines = json_array_size(json_object_get(changes, "lines"));
	size_t failing = count_failing(document);

	if (!changes)
		return;
	if (!*text_at(changes, "compared_with")) {
		text_add(out, "Changed lines are not known: neither git nor Debian has a source to "
			      "compare with.\n");
		return;
	}
	text_add(out, "%s, compared with %s%s\n",
		 has_lines || integer_at(changes, "unmeasured_count") ? "Changed code"
								      : "No code has changed",
		 text_at(changes, "compared_with"),
		 has_lines || integer_at(changes, "unmeasured_count") ? ":" : ".");
	explain_groups(out, "The failing scenarios run through", suspects, failing);
	if (has_lines && failing && !json_array_size(suspects))
		text_add(out,
			 "  No failing scenario runs through a changed line that is measured.\n");
	explain_groups(out, "No scenario of this run reaches", unreached, 0);
	explain_groups(out, "The coverage cannot tell for", undecided, 0);
	if (has_lines && !failing && !json_array_size(unreached) && !json_array_size(undecided))
		text_add(out, "  The scenarios reach every changed statement that is measured.\n");
	explain_unmeasured(out, changes);
}
