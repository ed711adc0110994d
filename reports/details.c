// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/details.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "exec/ladder.h"
#include "reports/records.h"

#define LADDER_LINES 10

bool entry_needs_a_look(const json_t *entry)
{
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));

	if (json_object_get(entry, "expected"))
		return !flag_at(entry, "expected");
	return verdict != VERDICT_PASS && verdict != VERDICT_SKIP &&
	       !json_object_get(entry, "waived");
}

static void explain_finding(struct text *out, const json_t *finding)
{
	if (json_object_get(finding, "step"))
		text_add(out, "  %s:%lld: %s\n", text_at(finding, "file"),
			 integer_at(finding, "line"), text_at(finding, "step"));
	if (json_object_get(finding, "round"))
		text_add(out, "    with %s\n", text_at(finding, "round"));
	text_add(out, "    %s\n    breaks %s (%s): %s\n", text_at(finding, "detail"),
		 text_at(finding, "rule"), text_at(finding, "level"), text_at(finding, "text"));
}

/* Shows the trace entries that lead up to @end. */
static void show_ladder(struct text *out, const struct record_place *place, size_t end)
{
	json_t *record = record_read(place), *ladder = json_object_get(record, "ladder");

	end = MIN(end, json_array_size(ladder));
	if (end)
		text_add(out, "  %-8s  %-7s tester | device\n", "seconds", "");
	for (size_t i = end - MIN(end, LADDER_LINES); i < end; i++) {
		text_add(out, "  ");
		ladder_print(out, ladder, i, i + 1);
	}
	json_decref(record);
}

static void name_file(struct text *out, const struct record_place *place, const char *prefix,
		      const char *what, enum record_file file)
{
	char *name = record_name(place, file);

	if (record_has(place, file))
		text_add(out, "  %-9s %s%s\n", what, prefix, name);
	free(name);
}

void entry_explain(struct text *out, const json_t *document, const json_t *entry,
		   const char *directory, const char *prefix)
{
	const struct record_place place = { directory, text_at(entry, "id") };
	bool ended_badly = verdict_named(text_at(entry, "verdict")) >= VERDICT_CRASH;
	size_t end = SIZE_MAX;
	const json_t *finding;

	if (ended_badly)
		text_add(out, "  %s\n", text_at(entry, "message"));
	FOR_EACH_ITEM(finding, json_object_get(entry, "findings")) {
		if (flag_at(finding, "known"))
			continue;
		explain_finding(out, finding);
		if (!ended_badly && json_object_get(finding, "step"))
			end = (size_t)integer_at(finding, "before_rung") +
			      (size_t)integer_at(finding, "rung") +
			      !!json_object_get(finding, "rung");
	}
	text_add(out, "%s", text_at(entry, "expectation"));
	if (json_object_get(entry, "waived"))
		text_add(out, "  %-9s %s\n", "waived:", text_at(entry, "waived"));
	show_ladder(out, &place, end);
	name_file(out, &place, prefix, "capture:", FILE_CAPTURE);
	name_file(out, &place, prefix, "kernel:", FILE_LOG);
	text_add(out, "  %-9s %s", "replay:", text_at(document, "replay"));
	shell_add_word(out, text_at(json_array_get(json_object_get(entry, "sources"), 0), "file"));
	text_add(out, "\n");
}

enum gate entry_gate(const json_t *entry, struct text *message)
{
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));
	const char *reason = text_at(entry, "message");
	bool fails = flag_at(entry, "fails_run");

	if (fails && json_object_get(entry, "expected"))
		text_add(message, "not as expected: ");
	else if (json_object_get(entry, "waived"))
		text_add(message, "waived (%s): ", text_at(entry, "waived"));
	else if (flag_at(entry, "new"))
		text_add(message, "new: ");
	else if (verdict != VERDICT_PASS && flag_at(entry, "expected"))
		text_add(message, "expected: ");
	text_add(message, "%s%s%s", verdict_name(verdict), *reason ? ": " : "", reason);
	if (fails || verdict == VERDICT_ERROR)
		return fails ? GATE_FAILED : GATE_ERROR;
	return verdict == VERDICT_SKIP	 ? GATE_SKIPPED
	       : verdict >= VERDICT_FAIL ? GATE_KNOWN
					 : GATE_PASSED;
}
