// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/symptoms.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "exec/result.h"
#include "exec/signature.h"

#define EXPECTED "  expected: "
#define GOT ", got "
#define UNCALLED "nothing calls for this " /* as the monitor has it */

/* Whether @steps, as in "@step3@step7", allow the finding. An older form gives lines. */
static bool steps_allow(const char *steps, const json_t *finding)
{
	bool allowed = *steps != '@' || !json_object_get(finding, "unmet_line");

	for (char *end; *steps == '@'; steps = end) {
		size_t prefix = strspn(steps + 1, "step");

		allowed |= strtoll(steps + 1 + prefix, &end, 10) ==
			   integer_at(finding, prefix ? "unmet_step" : "unmet_line");
	}
	return allowed;
}

/* Whether a line of the expectations has @word. If that is a rule, @finding has broken it. */
static bool was_expected(const json_t *entry, const char *word, const json_t *finding)
{
	const char *lines = text_at(entry, "expectation");
	size_t len = strlen(word);

	for (const char *line = lines; len && (line = strstr(line, EXPECTED)); line++) {
		const char *end = line + strcspn(line, "#\n");

		for (const char *at = line + 1; (at = strstr(at, word)) && at < end; at++)
			if (strchr(" \t", at[-1]) && strchr(" \t@#\n", at[len]) &&
			    steps_allow(at + len, finding))
				return true;
	}
	return false;
}

static bool is_news(const json_t *entry, const json_t *finding)
{
	return !flag_at(finding, "known") &&
	       !was_expected(entry, text_at(finding, "rule"), finding);
}

const json_t *symptoms_first_finding(const json_t *entry)
{
	const json_t *finding;

	FOR_EACH_ITEM(finding, json_object_get(entry, "findings"))
		if (is_news(entry, finding))
			break;
	return finding;
}

/* Frees @words. */
static void add(json_t *symptoms, enum symptom_weight weight, char *words)
{
	if (!json_object_get(symptoms, words))
		json_object_set_new_nocheck(symptoms, words, json_integer(weight));
	free(words);
}

static void add_unexpected(json_t *symptoms, enum symptom_weight weight, const char *name)
{
	add(symptoms, weight, text_format("an unexpected %.*s", (int)strcspn(name, " ;"), name));
}

/*
 * One bug breaks whichever rule a step happens to name, so what the device did counts as well:
 * it has sent a wrong value or something that was not due, or has left something out.
 */
static void add_deed(json_t *symptoms, enum symptom_weight weight, const json_t *finding)
{
	const char *detail = text_at(finding, "detail"), *got = strstr(detail, GOT);
	const char *wanted = detail + strcspn(detail, " ");
	const json_t *field;

	if (weight == SYMPTOM_FAILURE && json_object_get(finding, "rung"))
		weight = SYMPTOM_MESSAGE;
	if (!strncmp(detail, UNCALLED, strlen(UNCALLED)))
		add_unexpected(symptoms, weight, detail + strlen(UNCALLED));
	if (!got || !json_object_get(finding, "unmet_line"))
		return;
	FOR_EACH_ITEM(field, json_object_get(finding, "fields"))
		if (!flag_at(field, "met"))
			break;
	if (field)
		add(symptoms, weight, text_format("a wrong %s", text_at(field, "name")));
	else if (strstr(got, GOT "nothing") == got)
		add(symptoms, weight,
		    text_format("a missing%.*s", (int)MAX(got - wanted, 0), wanted));
	else if (json_object_get(finding, "rung") && strstr(got, GOT "it ") != got)
		add_unexpected(symptoms, weight, got + strlen(GOT));
}

static void add_finding(json_t *symptoms, const json_t *finding)
{
	enum symptom_weight weight =
		strcmp(text_at(finding, "level"), "must") ? SYMPTOM_WARNING : SYMPTOM_FAILURE;

	add_deed(symptoms, weight, finding);
	/* Any step that names no rule breaks this one. */
	if (rule_find(text_at(finding, "rule")) == RULE_SCENARIO_STEP)
		add(symptoms, weight, text_format("%s", text_at(finding, "detail")));
	else
		add(symptoms, weight, text_format("a breach of %s", text_at(finding, "rule")));
}

/* Results of 0.1.0 have no signatures. */
static void add_crash(json_t *symptoms, const json_t *entry)
{
	const json_t *signatures = json_object_get(entry, "signatures");
	enum symptom_weight weight =
		json_object_get(entry, "stack") ? SYMPTOM_STACK : SYMPTOM_FAILURE;

	if (signature_kind_of(text_in(signatures, 0)) == FAULT_HANG && weight == SYMPTOM_STACK)
		weight = SYMPTOM_HANG;
	for (size_t i = 0; i < json_array_size(signatures); i++)
		add(symptoms, weight, text_format("the crash %s", text_in(signatures, i)));
	if (!json_array_size(signatures))
		add(symptoms, weight, text_format("%s", text_at(entry, "message")));
}

static void add_differences(json_t *symptoms, const json_t *entry)
{
	json_t *notes = json_object_get(entry, "notes"), *each;
	const char *name;

	FOR_EACH_ITEM(each, json_object_get(entry, "findings"))
		if (is_news(entry, each))
			add_finding(symptoms, each);
	json_object_foreach(json_object_get(entry, "expectation") ? notes : NULL, name, each) {
		char *note = text_format("%s=%s", name, text_at(notes, name));
		char *quoted = text_format("%s=\"%s\"", name, text_at(notes, name));

		if (!was_expected(entry, note, NULL) && !was_expected(entry, quoted, NULL))
			add(symptoms, SYMPTOM_OTHER, text_format("the note %s", note));
		free(note);
		free(quoted);
	}
}

/* Nothing is new in it, so something that was expected is gone. */
static void add_what_is_gone(json_t *symptoms, const json_t *entry)
{
	const char *line = strstr(text_at(entry, "expectation"), EXPECTED);
	const char *id = line ? strstr(line + strlen(EXPECTED), text_at(entry, "id")) : NULL;
	const char *rest = id ? id + strlen(text_at(entry, "id")) : "";
	size_t len;

	rest += strspn(rest, "\" \t");
	len = strcspn(rest, "@#\n");
	while (len && strchr(" \t", rest[len - 1]))
		len--;
	add(symptoms, SYMPTOM_OTHER,
	    text_format("%s in place of '%.*s'", text_at(entry, "verdict"), (int)len, rest));
}

json_t *symptoms_of(const json_t *entry)
{
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));
	json_t *symptoms = json_object();

	if (verdict == VERDICT_ERROR || verdict == VERDICT_SKIP)
		add(symptoms, verdict == VERDICT_ERROR ? SYMPTOM_FAILURE : SYMPTOM_OTHER,
		    text_format("%s: %s", verdict_name(verdict), text_at(entry, "message")));
	else if (verdict != VERDICT_CRASH || was_expected(entry, "crash", NULL))
		add_differences(symptoms, entry);
	if (verdict == VERDICT_CRASH && !json_object_size(symptoms))
		add_crash(symptoms, entry);
	if (!json_object_size(symptoms))
		add_what_is_gone(symptoms, entry);
	return symptoms;
}
