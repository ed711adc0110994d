// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/signature.h"

#include <ctype.h>
#include <stdio.h>

#include "base/minmax.h"

#define FRAMES_NAMED 2
#define WORDS_NAMED 5
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *signature_kind_name(enum fault_kind kind)
{
	return kind ? fault_kind_name(kind) : "violation";
}

enum fault_kind signature_kind_of(const char *name)
{
	char word[SIGNATURE_SIZE];

	snprintf(word, sizeof(word), "%.*s", (int)strcspn(name, "-"), name);
	return fault_kind_named(word);
}

bool signature_is_proper(const char *name)
{
	return *name && *name != '.' && strlen(name) < SIGNATURE_SIZE && !strchr(name, '/');
}

/* The name is the kind's, with @rest behind it. Frees @rest. */
static void add(struct signatures *signatures, struct signature signature, struct text *rest)
{
	snprintf(signature.name, sizeof(signature.name), "%s%s",
		 signature_kind_name(signature.kind), text_str(rest));
	if (signatures->count < MOST_SIGNATURES && !signatures_find(signatures, signature.name))
		signatures->list[signatures->count++] = signature;
	text_free(rest);
}

/* Words with digits are addresses, sizes or ids, and differ from one time to the next. */
static void add_words(struct text *name, const char *text, const char *ends)
{
	for (size_t count = 0, len; *text && !strchr(ends, *text) && count < WORDS_NAMED;
	     text += MAX(len, 1)) {
		len = strspn(text, NAME_CHARACTERS);
		if (!len || strcspn(text, "0123456789") < len)
			continue;
		text_add(name, "-");
		for (size_t i = 0; i < len; i++)
			text_add(name, "%c", tolower((unsigned char)text[i]));
		count++;
	}
}

/* Returns how many it has added. */
static size_t add_frames(struct text *name, const struct fault *fault, bool drivers_only)
{
	const char *last = "";
	size_t count = 0;

	for (size_t i = 0; i < fault->frame_count && count < FRAMES_NAMED; i++) {
		const struct frame *frame = &fault->frames[i];

		if ((drivers_only && !frame->in_driver) || !strcmp(frame->function, last))
			continue;
		text_add(name, "-%s", frame->function);
		last = frame->function;
		count++;
	}
	return count;
}

void signatures_add_fault(struct signatures *signatures, const struct fault *fault)
{
	struct signature signature = { fault->kind };
	struct text name = { 0 };

	for (size_t i = 0; fault->kind == FAULT_LEAK && i < fault->frame_count; i++) {
		text_add(&name, "-%s", fault->frames[i].function);
		snprintf(signature.title, sizeof(signature.title),
			 "leak: what %s allocates is not freed", fault->frames[i].function);
		add(signatures, signature, &name);
	}
	if (fault->kind == FAULT_NONE || fault->kind == FAULT_LEAK)
		return;

	if (fault->kind == FAULT_REPORT)
		add_words(&name, fault->bug_type, ",(");
	if (!add_frames(&name, fault, true))
		add_frames(&name, fault, false);
	snprintf(signature.title, sizeof(signature.title), "%s", text_str(&fault->title));
	add(signatures, signature, &name);
}

void signatures_add_result(struct signatures *signatures, const struct result *result)
{
	signatures_add_fault(signatures, &result->fault);
	if (result->fault.kind)
		text_add(&signatures->log, "%s", text_str(&result->kernel_log));
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		const struct rule *rule = rule_get(finding->rule);
		struct signature signature = { FAULT_NONE, finding->rule };
		struct text name = { 0 };

		if (rule->level != RULE_MUST)
			continue;
		text_add(&name, "-%s", rule->id);
		add_words(&name, finding->detail, "=;");
		snprintf(signature.title, sizeof(signature.title), "%s: %s", rule->id,
			 finding->detail);
		add(signatures, signature, &name);
	}
}

const struct signature *signatures_find(const struct signatures *signatures, const char *name)
{
	for (size_t i = 0; i < signatures->count; i++)
		if (!strcmp(signatures->list[i].name, name))
			return &signatures->list[i];
	return NULL;
}

void signatures_clear(struct signatures *signatures)
{
	signatures->count = 0;
	text_free(&signatures->log);
}
