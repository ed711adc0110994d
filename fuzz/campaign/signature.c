// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/signature.h"

#include <ctype.h>
#include <stdio.h>

#include "base/minmax.h"

#define FRAMES_NAMED 2
#define WORDS_NAMED 5
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *symptom_kind_name(enum symptom_kind kind)
{
	static const char *const names[SYMPTOM_KIND_COUNT] = { "report", "hang", "leak",
							       "violation" };

	return names[kind];
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Takes over @signature. */
static void add(struct symptoms *symptoms, enum symptom_kind kind, enum rule_id rule,
		struct text *signature, const char *title)
{
	struct symptom symptom = { kind, rule };

	snprintf(symptom.signature, sizeof(symptom.signature), "%s%s", symptom_kind_name(kind),
		 text_str(signature));
	snprintf(symptom.title, sizeof(symptom.title), "%s", title);
	if (symptoms->count < MOST_SYMPTOMS && !symptoms_find(symptoms, symptom.signature))
		symptoms->list[symptoms->count++] = symptom;
	text_free(signature);
}

/* Words with digits are addresses, sizes or ids, and differ from one time to the next. */
static void add_words(struct text *signature, const char *text, const char *ends)
{
	for (size_t count = 0, len; *text && !strchr(ends, *text) && count < WORDS_NAMED;
	     text += MAX(len, 1)) {
		len = strspn(text, NAME_CHARACTERS);
		if (!len || strcspn(text, "0123456789") < len)
			continue;
		text_add(signature, "-");
		for (size_t i = 0; i < len; i++)
			text_add(signature, "%c", tolower((unsigned char)text[i]));
		count++;
	}
}

static void add_complaint(struct text *signature, const char *message)
{
	const char *slub = starts_with(message, "BUG ") ? strstr(message, "): ") : NULL;

	if (slub)
		message = slub;
	if (starts_with(message, "Oops: "))
		message += strlen("Oops: ");
	/* These go on with a path, and the frames tell the place better. */
	if (starts_with(message, "WARNING: CPU") || starts_with(message, "WARNING: drivers"))
		message = "warning";
	add_words(signature, starts_with(message, "kernel BUG at") ? "bug" : message, ",(");
}

static bool is_in_a_driver(const char *behind_name)
{
	static const char *const modules[] = { " [ib_", " [iw_", " [rdma_", " [siw" };
	const char *module = behind_name + strcspn(behind_name, " \n");

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		if (starts_with(module, modules[i]))
			return true;
	return false;
}

/* A frame is "name.cold+0x1a/0x90 [module]", behind "? " if it is only a leftover on the stack. */
static size_t add_frames(struct text *signature, const char *log, bool drivers_only)
{
	const char *last = "";
	size_t count = 0;

	for (const char *plus = strstr(log, "+0x"); plus && count < FRAMES_NAMED;
	     plus = strstr(plus + 1, "+0x")) {
		const char *name = plus;
		size_t len;

		while (name > log && strchr(NAME_CHARACTERS ".", name[-1]))
			name--;
		len = strspn(name, NAME_CHARACTERS);
		if (!len || (name - log >= 2 && name[-2] == '?') ||
		    (drivers_only && !is_in_a_driver(plus)) ||
		    (strspn(last, NAME_CHARACTERS) == len && !strncmp(last, name, len)))
			continue;
		text_add(signature, "-%.*s", (int)len, name);
		last = name;
		count++;
	}
	return count;
}

/* The message lists "N from FUNCTION". */
static void add_leaks(struct symptoms *symptoms, const char *message)
{
	for (const char *from = strstr(message, " from "); from; from = strstr(from, " from ")) {
		struct text signature = { 0 };
		char title[sizeof(symptoms->list->title)];
		int len;

		from += strlen(" from ");
		len = (int)strspn(from, NAME_CHARACTERS);
		text_add(&signature, "-%.*s", len, from);
		snprintf(title, sizeof(title), "leak: what %.*s allocates is not freed", len, from);
		add(symptoms, SYMPTOM_LEAK, RULE_NONE, &signature, title);
	}
}

void symptoms_add_crash(struct symptoms *symptoms, const char *message, const char *log)
{
	bool hang = starts_with(message, "hang:") || starts_with(message, "INFO: task");
	const char *report = strstr(log, message);
	struct text signature = { 0 };

	text_add(&symptoms->log, "%s", log);
	if (starts_with(message, "leak:")) {
		add_leaks(symptoms, message);
		return;
	}
	if (!hang)
		add_complaint(&signature, message);
	if (!add_frames(&signature, report ? report : log, true))
		add_frames(&signature, report ? report : log, false);
	add(symptoms, hang ? SYMPTOM_HANG : SYMPTOM_REPORT, RULE_NONE, &signature, message);
}

void symptoms_add_violations(struct symptoms *symptoms, const struct result *result)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		const struct rule *rule = rule_get(finding->rule);
		char title[sizeof(symptoms->list->title)];
		struct text signature = { 0 };

		if (rule->level != RULE_MUST)
			continue;
		text_add(&signature, "-%s", rule->id);
		add_words(&signature, finding->detail, "=;");
		snprintf(title, sizeof(title), "%s: %s", rule->id, finding->detail);
		add(symptoms, SYMPTOM_VIOLATION, finding->rule, &signature, title);
	}
}

const struct symptom *symptoms_find(const struct symptoms *symptoms, const char *signature)
{
	for (size_t i = 0; i < symptoms->count; i++)
		if (!strcmp(symptoms->list[i].signature, signature))
			return &symptoms->list[i];
	return NULL;
}

void symptoms_clear(struct symptoms *symptoms)
{
	symptoms->count = 0;
	text_free(&symptoms->log);
}
