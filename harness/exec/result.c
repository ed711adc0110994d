// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/result.h"

#include <stdlib.h>

#include "base/alloc.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICT_COUNT] = {
		"pass", "warn", "fail", "crash", "skip", "error",
	};

	return names[verdict];
}

enum verdict verdict_named(const char *name)
{
	enum verdict verdict = VERDICT_PASS;

	while (verdict < VERDICT_COUNT && strcmp(verdict_name(verdict), name) != 0)
		verdict++;
	return verdict;
}

enum verdict verdict_of_breaking(enum rule_id rule)
{
	return rule_get(rule)->level == RULE_MUST ? VERDICT_FAIL : VERDICT_WARN;
}

bool result_breaks(const struct result *result, enum rule_id rule)
{
	for (size_t i = 0; i < result->finding_count; i++)
		if (result->findings[i].rule == rule)
			return true;
	return false;
}

struct finding *result_add_finding(struct result *result, enum rule_id rule, size_t unmet_line,
				   const char *detail)
{
	struct finding *finding;

	for (size_t i = 0; i < result->finding_count; i++)
		if (result->findings[i].rule == rule &&
		    (!unmet_line || result->findings[i].unmet_line == unmet_line))
			return NULL;
	finding = ARRAY_PUSH(result->findings, result->finding_count);
	*finding = (struct finding){ rule, unmet_line, alloc_string(detail) };
	return finding;
}

void result_drop_findings(struct result *result)
{
	for (; result->finding_count; result->finding_count--) {
		free(result->findings[result->finding_count - 1].detail);
		json_decref(result->findings[result->finding_count - 1].place);
	}
}

static struct note *find_note(const struct result *result, const char *name)
{
	for (size_t i = 0; i < result->note_count; i++)
		if (!strcmp(result->notes[i].name, name))
			return &result->notes[i];
	return NULL;
}

const char *result_note(const struct result *result, const char *name)
{
	const struct note *note = find_note(result, name);

	return note ? note->value : NULL;
}

void result_add_note(struct result *result, const char *name, const char *value)
{
	struct note *note = find_note(result, name);
	const char *last;
	char *both;

	if (!note) {
		*ARRAY_PUSH(result->notes, result->note_count) =
			(struct note){ alloc_string(name), alloc_string(value) };
		return;
	}
	last = strrchr(note->value, ',');
	if (!strcmp(last ? last + 1 : note->value, value) ||
	    strlen(note->value) + 1 + strlen(value) > NOTE_MAX_SIZE)
		return;
	both = text_format("%s,%s", note->value, value);
	free(note->value);
	note->value = both;
}

bool result_is_leak(const struct result *result)
{
	return result->verdict == VERDICT_CRASH &&
	       !strncmp(result->message, "leak:", strlen("leak:"));
}

void result_free(struct result *result)
{
	result_drop_findings(result);
	for (size_t i = 0; i < result->note_count; i++) {
		free(result->notes[i].name);
		free(result->notes[i].value);
	}
	free(result->findings);
	free(result->notes);
	free(result->message);
	json_decref(result->ladder);
	json_decref(result->observations);
	text_free(&result->tape);
	text_free(&result->kernel_log);
	*result = (struct result){ 0 };
}
