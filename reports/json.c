// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One result as JSON, and back. docs/results.md describes it. */
#include "reports/json.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "reports/digest.h"
#include "reports/report.h"

static json_t *finding_json(const struct scenario *scenario, const struct finding *finding)
{
	const struct rule *rule = rule_get(finding->rule);
	json_t *json =
		json_pack("{ss ss ss so}", "rule", rule->id, "level", rule_level_name(rule->level),
			  "text", rule->text, "detail", json_text(finding->detail));

	if (finding->unmet_line) {
		json_put(json, "unmet_line", json_integer((json_int_t)finding->unmet_line));
		json_put(json, "unmet_step",
			 json_integer((json_int_t)scenario_step_at(scenario, finding->unmet_line)));
	}
	if (finding->place)
		json_object_update_missing(json, finding->place);
	return json;
}

json_t *sources_to_json(const struct scenario *scenario)
{
	json_t *sources = json_array();

	for (size_t i = 0; i < scenario->source_count; i++)
		json_array_append_new(
			sources, json_pack("{so ss}", "file", json_text(scenario->sources[i]->path),
					   "sha256", digest_of_source(scenario->sources[i]).hex));
	return sources;
}

/* As it will be read back, so that what is made of a stored result is the same again. */
static double as_printed(double seconds)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.4g", seconds);
	return strtod(digits, NULL);
}

json_t *result_to_json(const struct result *result)
{
	json_t *rules = json_array(), *findings = json_array(), *notes = json_object(), *json;

	for (size_t i = 0; i < result->finding_count; i++) {
		const char *rule = rule_get(result->findings[i].rule)->id;

		if (!json_lists(rules, rule))
			json_array_append_new(rules, json_string(rule));
		json_array_append_new(findings,
				      finding_json(result->scenario, &result->findings[i]));
	}
	for (size_t i = 0; i < result->note_count; i++)
		json_put(notes, result->notes[i].name, json_text(result->notes[i].value));
	json = json_pack("{so ss so so sf so so so sf sb ss so}", "id",
			 json_text(result->scenario->id), "verdict", verdict_name(result->verdict),
			 "rules", rules, "message", json_text(result->message), "seconds",
			 as_printed(result->seconds), "title", json_text(result->scenario->title),
			 "findings", findings, "notes", notes, "device_seconds",
			 result->device_seconds, "completed", result->completed, "sha256",
			 digest_of_scenario(result->scenario).hex, "sources",
			 sources_to_json(result->scenario));
	if (result->fault.kind)
		json_put(json, "fault", json_string(fault_kind_name(result->fault.kind)));
	json_object_update_missing(json, result->observations);
	return json;
}

int result_from_json(struct result *result, const struct scenario *scenario, const json_t *json)
{
	const char *name;
	json_t *each;

	*result = (struct result){ scenario,
				   verdict_named(text_at(json, "verdict")),
				   alloc_string(text_at(json, "message")),
				   number_at(json, "seconds"),
				   number_at(json, "device_seconds"),
				   flag_at(json, "completed"),
				   .observations = json_deep_copy(json),
				   .fault.kind = fault_kind_named(text_at(json, "fault")) };
	json_object_foreach(json_object_get(json, "notes"), name, each)
		result_set_note(result, name,
				alloc_string(text_at(json_object_get(json, "notes"), name)));
	FOR_EACH_ITEM(each, json_object_get(json, "findings")) {
		enum rule_id rule = rule_find(text_at(each, "rule"));
		struct finding *finding =
			rule ? result_add_finding(result, rule, integer_at(each, "unmet_line"),
						  text_at(each, "detail"))
			     : NULL;

		if (!finding)
			return -EBADMSG;
		if (json_object_get(each, "step"))
			finding->place = json_deep_copy(each);
	}
	return result->verdict < VERDICT_COUNT ? 0 : -EBADMSG;
}
