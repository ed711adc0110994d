// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/report.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "reports/document.h"
#include "reports/json.h"

void report_begin(struct report *report, struct scenario *const *scenarios, size_t count)
{
	report->scenarios = scenarios;
	report->count = count;
	report->results = alloc_zeroed(count * sizeof(*report->results));
	report->entries = alloc_zeroed(count * sizeof(json_t *));
}

static json_t *waiver_for(const struct report *report, const struct result *result)
{
	return waivers_match(json_object_get(report->head, "waivers"), result);
}

bool report_fails_run(const struct report *report, const struct result *result)
{
	json_t *waiver;
	bool objects;

	if (result->verdict == VERDICT_ERROR)
		return false;
	if (report->expectations)
		return !expectations_lack(report->expectations, result->scenario) &&
		       !expectations_allow(report->expectations, result);
	waiver = waiver_for(report, result);
	objects = !waiver && (result->verdict == VERDICT_FAIL || result->verdict == VERDICT_CRASH);
	json_decref(waiver);
	return objects;
}

static void apply_expectations(json_t *entry, const struct expectations *expectations,
			       const struct result *result)
{
	bool expected = expectations_allow(expectations, result);
	struct text comparison = { 0 };

	if (expectations_lack(expectations, result->scenario))
		json_put(entry, "new", json_true());
	else
		json_put(entry, "expected", json_boolean(expected));
	for (size_t i = 0; i < result->finding_count; i++)
		if (expectations->everywhere[result->findings[i].rule])
			json_put(json_array_get(json_object_get(entry, "findings"), i), "known",
				 json_true());
	if (expected || result->verdict == VERDICT_ERROR)
		return;
	expectations_compare(&comparison, expectations, result);
	json_put(entry, "expectation", json_take_text(&comparison));
}

const json_t *report_add(struct report *report, size_t index, struct result *result)
{
	json_t *entry = result_to_json(result);

	if (report->expectations)
		apply_expectations(entry, report->expectations, result);
	json_put(entry, "waived", waiver_for(report, result));
	json_put(entry, "fails_run", json_boolean(report_fails_run(report, result)));

	report->finished += !report->entries[index];
	json_decref(report->entries[index]);
	result_free(&report->results[index]);
	/* A long run would not have the memory for these, and they are on the disk by now. */
	json_decref(result->ladder);
	result->ladder = NULL;
	text_free(&result->tape);
	text_free(&result->kernel_log);
	report->results[index] = *result;
	*result = (struct result){ 0 };
	return report->entries[index] = entry;
}

json_t *report_document(const struct report *report)
{
	json_t *document = json_copy(report->head), *results = json_array(),
	       *not_run = json_array();

	for (size_t i = 0; i < report->count; i++) {
		if (report->entries[i])
			json_array_append(results, report->entries[i]);
		else if (!report->on_demand)
			json_array_append_new(not_run, json_text(report->scenarios[i]->id));
	}
	document_complete(document, results, not_run);
	for (size_t i = 0; i < report->list_count; i++)
		json_array_append_new(json_member(document, "must_pass", json_array),
				      must_pass_judge(&report->lists[i], document));
	return document;
}

void report_free(struct report *report)
{
	for (size_t i = 0; i < report->count; i++) {
		result_free(&report->results[i]);
		json_decref(report->entries[i]);
	}
	free(report->results);
	free(report->entries);
	json_decref(report->head);
}
