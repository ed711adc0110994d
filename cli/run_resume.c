// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/run_resume.h"

#include "cli/message.h"
#include "reports/document.h"
#include "reports/json.h"
#include "reports/records.h"

/* An error says nothing about the device, so that scenario runs again. */
static void restore_result(struct run *run, size_t index)
{
	const struct scenario *scenario = run->selection.scenarios[index];
	json_t *record = record_read(&(struct record_place){ run->options->out, scenario->id });
	const json_t *stored = json_object_get(record, "result");
	json_t *sources = sources_to_json(scenario);
	struct result result = { 0 };

	if (!strcmp(text_at(record, "started"), text_at(run->report.head, "started")) &&
	    json_prints_alike(json_object_get(stored, "sources"), sources) &&
	    !result_from_json(&result, scenario, stored) && result.verdict != VERDICT_ERROR)
		report_add(&run->report, index, &result);
	result_free(&result);
	json_decref(sources);
	json_decref(record);
}

void run_restore_results(struct run *run)
{
	for (size_t i = 0; i < run->selection.count; i++)
		restore_result(run, i);
}

static const char *find_deselected(const struct run *run)
{
	json_t *selected = json_object(), *entry;

	for (size_t i = 0; i < run->selection.count; i++)
		json_object_set_new_nocheck(selected, run->selection.scenarios[i]->id, json_true());
	FOR_EACH_ITEM(entry, json_object_get(run->earlier, "results"))
		if (!json_object_get(selected, text_at(entry, "id")))
			break;
	json_decref(selected);
	return entry ? text_at(entry, "id") : NULL;
}

static enum exit_status start_again(struct run *run)
{
	json_decref(run->earlier);
	run->earlier = NULL;
	return EXIT_FINE;
}

enum exit_status run_resume(struct run *run)
{
	bool is_older = strverscmp(text_at(run->earlier, "version"), RDMADRILL_VERSION) < 0;
	const char *out = run->options->out, *mismatch;

	if (is_older)
		json_put(run->earlier, "version", json_string(RDMADRILL_VERSION));
	mismatch = document_mismatch(run->earlier, run->report.head);
	if (!json_array_size(json_object_get(run->earlier, "results")) && mismatch)
		return start_again(run);
	if (mismatch)
		return print_error(EXIT_USAGE,
				   "cannot resume the run in %s: its '%s' is not this one's", out,
				   mismatch);
	if (find_deselected(run))
		return print_error(
			EXIT_USAGE,
			"cannot resume the run in %s: it has %s, which this one leaves out", out,
			find_deselected(run));
	/* Its passes would stand under our version, without having met our checks. */
	if (is_older) {
		print_notice(
			"an earlier release has begun the run in %s, so every scenario runs again",
			out);
		return start_again(run);
	}
	json_object_set(run->report.head, "started", json_object_get(run->earlier, "started"));
	run_restore_results(run);
	print_notice("resuming, with %zu of %zu scenarios done", run->report.finished,
		     run->report.count);
	return EXIT_FINE;
}
