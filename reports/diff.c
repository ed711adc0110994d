// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/diff.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "exec/result.h"
#include "reports/digest.h"
#include "reports/document.h"

#define MOST_NAMED 3

enum section {
	WORSE,
	BETTER,
	OTHER,
	NOTES,
	BEHAVIOUR,
	BEHAVIOUR_BESIDE,
	ONLY_BEFORE,
	ONLY_AFTER,
	SECTIONS
};

/* In each section, the ids that each change has happened to. One change may touch hundreds. */
struct changes {
	json_t *sections[SECTIONS];
	const char *id;
	size_t count;
};

static void note(struct changes *changes, enum section section, struct text *change)
{
	json_t *key = json_take_text(change);

	json_array_append_new(
		json_member(changes->sections[section], json_string_value(key), json_array),
		json_text(changes->id));
	json_decref(key);
	changes->count++;
}

static void add_unshared(struct text *out, const char *sign, const json_t *rules,
			 const json_t *others)
{
	for (size_t i = 0; i < json_array_size(rules); i++)
		if (!json_lists(others, text_in(rules, i)))
			text_add(out, "%s%s", sign, text_in(rules, i));
}

/* The steps that were not met, as "RULE at line N" or "RULE at step N". */
static json_t *unmet_steps(const json_t *entry, bool by_line)
{
	json_t *steps = json_array(), *finding;

	FOR_EACH_ITEM(finding, json_object_get(entry, "findings"))
		if (json_object_get(finding, "unmet_line"))
			json_array_append_new(
				steps, json_sprintf("%s at %s %lld", text_at(finding, "rule"),
						    by_line ? "line" : "step",
						    integer_at(finding, by_line ? "unmet_line"
										: "unmet_step")));
	return steps;
}

static void compare_steps(struct text *broken, struct text *fixed, const json_t *before,
			  const json_t *after)
{
	bool by_line = digest_same_text(before, after);
	json_t *old = unmet_steps(before, by_line), *new = unmet_steps(after, by_line);

	add_unshared(broken, "; now breaks ", new, old);
	add_unshared(fixed, "; no longer breaks ", old, new);
	json_decref(old);
	json_decref(new);
}

static void compare_verdicts(struct changes *changes, const json_t *before, const json_t *after)
{
	enum verdict was = verdict_named(text_at(before, "verdict")),
		     is = verdict_named(text_at(after, "verdict"));
	const json_t *old = json_object_get(before, "rules"),
		     *new = json_object_get(after, "rules");
	struct text change = { 0 }, broken = { 0 }, fixed = { 0 };
	bool edited = strcmp(text_at(before, "sha256"), text_at(after, "sha256")) != 0 &&
		      !digest_same_text(before, after);
	bool worse;

	add_unshared(&broken, "; now breaks ", new, old);
	add_unshared(&fixed, "; no longer breaks ", old, new);
	if (!broken.len && !fixed.len && !edited)
		compare_steps(&broken, &fixed, before, after);
	worse = is > was || (is == was && broken.len);
	text_add(&change, "%s -> %s%s%s", verdict_name(was), verdict_name(is), text_str(&broken),
		 text_str(&fixed));
	if (was != is || broken.len || fixed.len)
		note(changes,
		     MAX(was, is) > VERDICT_CRASH ? OTHER
		     : worse			  ? WORSE
						  : BETTER,
		     &change);
	if (edited) {
		text_free(&change);
		text_add(&change, "the scenario itself has changed");
		note(changes, OTHER, &change);
	}
	text_free(&change);
	text_free(&broken);
	text_free(&fixed);
}

static void add_values(struct text *out, const json_t *values, const char *absent)
{
	const char *separator = "";

	if (!json_is_array(values))
		text_add(out, "%s", json_is_string(values) ? json_string_value(values) : absent);
	for (size_t i = 0; i < json_array_size(values); i++, separator = " | ")
		text_add(out, "%s%s", separator, text_in(values, i));
}

/* A field of a message or an event that only one run has had is no change of its own. */
static bool has_had(const json_t *behaviour, const char *key)
{
	size_t len = strcspn(key, ".");
	static const char *const sequences[] = { "messages", "events" };

	for (size_t i = 0; i < ARRAY_SIZE(sequences) && key[len]; i++) {
		const json_t *lists = json_object_get(behaviour, sequences[i]);

		for (size_t j = 0; j < json_array_size(lists); j++)
			for (const char *word = text_in(lists, j); *word;
			     word += strcspn(word, " "), word += *word == ' ')
				if (strcspn(word, " ") == len && !strncmp(word, key, len))
					return true;
	}
	return !key[len];
}

/* Whether the end of a connection is seen before that of the scenario is a matter of timing. */
static bool is_among(const char *sequence, const json_t *others)
{
	static const char *const endings[] = { "", " FIN", " RST", " disconnected" };

	for (size_t i = 0; i < json_array_size(others); i++) {
		const char *other = text_in(others, i);
		size_t len = MIN(strlen(sequence), strlen(other));

		for (size_t j = 0; j < ARRAY_SIZE(endings) && !strncmp(sequence, other, len); j++)
			if (!strcmp(sequence[len] ? sequence + len : other + len, endings[j]))
				return true;
	}
	return false;
}

static bool same_sequences(const json_t *was, const json_t *is)
{
	for (size_t i = 0; i < json_array_size(was); i++)
		if (!is_among(text_in(was, i), is))
			return false;
	for (size_t i = 0; i < json_array_size(is); i++)
		if (!is_among(text_in(is, i), was))
			return false;
	return true;
}

static void compare_keys(struct changes *changes, enum section section, json_t *before,
			 json_t *after)
{
	json_t *all = json_object(), *unused;
	const char *key;

	json_object_update(all, before);
	json_object_update(all, after);
	json_object_foreach(all, key, unused) {
		const json_t *was = json_object_get(before, key), *is = json_object_get(after, key);
		const char *absent = section != NOTES && strchr(key, '.') ? "0" : "none";
		struct text change = { 0 };

		if (json_equal(was, is) ||
		    (section != NOTES && !strchr(key, '.') && same_sequences(was, is)) ||
		    (section != NOTES && !(has_had(before, key) && has_had(after, key))))
			continue;
		text_add(&change, "%s: ", key);
		add_values(&change, was, absent);
		text_add(&change, " -> ");
		add_values(&change, is, absent);
		note(changes, section, &change);
	}
	json_decref(all);
}

static bool breaks_rules(const json_t *entry)
{
	const json_t *finding;

	FOR_EACH_ITEM(finding, json_object_get(entry, "findings"))
		if (json_object_get(finding, "unmet_line"))
			return true;
	return false;
}

static void compare(struct changes *changes, const json_t *before, const json_t *after)
{
	changes->id = text_at(before ? before : after, "id");
	if (!before || !after) {
		struct text verdict = { 0 };

		if (after && strcmp(text_at(after, "verdict"), "pass") != 0)
			text_add(&verdict, "%s", text_at(after, "verdict"));
		note(changes, before ? ONLY_BEFORE : ONLY_AFTER, &verdict);
		return;
	}
	compare_verdicts(changes, before, after);
	compare_keys(changes, NOTES, json_object_get(before, "notes"),
		     json_object_get(after, "notes"));
	/* Where a scenario was cut short, its verdict says more than all that is then missing. */
	if (flag_at(before, "completed") && flag_at(after, "completed"))
		compare_keys(
			changes,
			breaks_rules(before) || breaks_rules(after) ? BEHAVIOUR_BESIDE : BEHAVIOUR,
			json_object_get(before, "behaviour"), json_object_get(after, "behaviour"));
}

static void print_section(struct text *out, const char *heading, json_t *section, size_t most)
{
	const char *change;
	json_t *ids;

	if (json_object_size(section))
		text_add(out, "\n%s\n", heading);
	json_object_foreach(section, change, ids) {
		size_t count = json_array_size(ids);

		text_add(out, "%s%s%s", *change ? "  " : "", change, *change ? "\n" : "");
		for (size_t i = 0; i < MIN(count, most); i++)
			text_add(out, "      %s\n", text_in(ids, i));
		if (count > most)
			text_add(out, "      and %zu more\n", count - most);
	}
}

static void print_facts(struct text *out, const json_t *before, const json_t *after)
{
	json_t *was = document_facts(before), *is = document_facts(after), *all = json_copy(was),
	       *unused;
	const char *key;

	json_object_update(all, is);
	json_object_del(all, "started");
	json_object_del(all, "options");
	json_object_del(all, "suite");
	json_object_foreach(all, key, unused)
		if (strcmp(text_at(was, key), text_at(is, key)) != 0)
			text_add(out, "%s: %s -> %s\n", key,
				 *text_at(was, key) ? text_at(was, key) : "unknown",
				 *text_at(is, key) ? text_at(is, key) : "unknown");
	json_object_foreach(json_object_get(after, "modules"), key, unused)
		if (!json_equal(unused, json_object_get(json_object_get(before, "modules"), key)) &&
		    !strcmp(text_at(was, "kernel"), text_at(is, "kernel")))
			text_add(out, "%s: another build\n", key);
	json_decref(was);
	json_decref(is);
	json_decref(all);
}

static bool is_judged(const json_t *entry)
{
	return verdict_named(text_at(entry, "verdict")) <= VERDICT_CRASH;
}

static void print_counts(struct text *out, const struct diff_counts *counts)
{
	text_add(out, "%sScenarios that differ: %zu of %zu.", out->len ? "\n" : "", counts->changed,
		 counts->shared);
	if (counts->vanished)
		text_add(out, " Only in the first run: %zu.", counts->vanished);
	if (counts->added)
		text_add(out, " Only in the second run: %zu.", counts->added);
	if (counts->judged < counts->shared)
		text_add(out, " Skipped or in error in either run: %zu.",
			 counts->shared - counts->judged);
	text_add(out, "\n");
}

struct diff_counts diff_print(struct text *out, const json_t *before, const json_t *after)
{
	static const char *const headings[SECTIONS] = {
		"Worse",
		"Better",
		"Other changes",
		"Notes",
		"Behaviour that breaks no rule",
		"Behaviour in scenarios with an unmet step",
		"Only in the first",
		"Only in the second",
	};
	json_t *earlier = json_object(), *entry;
	struct changes changes = { .count = 0 };
	struct diff_counts counts = { 0 };
	const char *id;

	for (int i = 0; i < SECTIONS; i++)
		changes.sections[i] = json_object();
	FOR_EACH_ITEM(entry, json_object_get(before, "results"))
		json_object_set(earlier, text_at(entry, "id"), entry);
	FOR_EACH_ITEM(entry, json_object_get(after, "results")) {
		const json_t *was = json_object_get(earlier, text_at(entry, "id"));
		size_t count = changes.count;

		compare(&changes, was, entry);
		counts.added += !was;
		counts.shared += !!was;
		counts.changed += was && changes.count > count;
		counts.judged += was && is_judged(was) && is_judged(entry);
		json_object_del(earlier, text_at(entry, "id"));
	}
	counts.vanished = json_object_size(earlier);
	json_object_foreach(earlier, id, entry)
		compare(&changes, entry, NULL);

	print_facts(out, before, after);
	for (int i = 0; i < SECTIONS; i++) {
		print_section(out, headings[i], changes.sections[i],
			      i <= BETTER ? SIZE_MAX : MOST_NAMED);
		json_decref(changes.sections[i]);
	}
	print_counts(out, &counts);
	json_decref(earlier);
	return counts;
}
