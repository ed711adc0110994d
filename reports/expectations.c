// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Compares results with expectations, and updates expectations. */
#include "reports/expectations.h"

#include <strings.h>

#include "base/minmax.h"

static bool same_notes(const struct expectation *entry, const struct result *result)
{
	for (size_t i = 0; i < entry->note_count; i++) {
		const char *value = result_note(result, entry->notes[i].name);

		if (!value || strcasecmp(value, entry->notes[i].value) != 0)
			return false;
	}
	return entry->note_count == result->note_count;
}

static bool steps_were_plain(const struct expectations *all, const struct result *result)
{
	for (size_t i = 0; i < result->finding_count; i++)
		if (result->findings[i].place && !all->everywhere[result->findings[i].rule])
			return false;
	return !result->note_count;
}

static bool line_is_allowed(const struct expectation *entry, const struct finding *finding)
{
	bool has_lines = false;

	for (size_t i = 0; finding->unmet_line && i < entry->line_count; i++) {
		if (entry->lines[i].rule == finding->rule &&
		    entry->lines[i].line == finding->unmet_line)
			return true;
		has_lines |= entry->lines[i].rule == finding->rule;
	}
	return !has_lines;
}

static bool fits(const struct expectations *all, const struct expectation *entry,
		 const struct result *result)
{
	/* Pass, warn and fail follow from the rules. */
	if (MAX(entry->verdict, VERDICT_FAIL) != MAX(result->verdict, VERDICT_FAIL))
		return false;
	if (entry->verdict == VERDICT_CRASH)
		return (!entry->leak || result->fault.kind == FAULT_LEAK) &&
		       (!entry->alone || steps_were_plain(all, result));
	for (int rule = 0; rule < RULE_COUNT; rule++)
		if (!all->everywhere[rule] && entry->rules[rule] != result_breaks(result, rule))
			return false;
	for (size_t i = 0; i < result->finding_count; i++)
		if (!line_is_allowed(entry, &result->findings[i]))
			return false;
	return same_notes(entry, result);
}

/* The entry for @id behind @previous, or the first if that is null. */
static const struct expectation *next_entry(const struct expectations *all, const char *id,
					    const struct expectation *previous)
{
	for (size_t i = previous ? previous - all->entries + 1 : 0; i < all->count; i++)
		if (!strcmp(all->entries[i].id, id))
			return &all->entries[i];
	return NULL;
}

static bool is_plain_pass(const struct expectations *all, const struct result *result)
{
	static const struct expectation plain = { .verdict = VERDICT_PASS };

	return fits(all, &plain, result);
}

bool expectations_allow(const struct expectations *expectations, const struct result *result)
{
	const struct expectation *entry = next_entry(expectations, result->scenario->id, NULL);

	if (!entry)
		return is_plain_pass(expectations, result);
	while (entry && !fits(expectations, entry, result))
		entry = next_entry(expectations, result->scenario->id, entry);
	return entry;
}

void expectations_print_id(struct text *out, const char *id)
{
	if (!strpbrk(id, " \t\"#*\xa0")) {
		text_add(out, "%s", id);
		return;
	}
	text_add(out, "\"");
	for (; *id; id++)
		text_add(out, "%s%c", *id == '"' || *id == '\\' ? "\\" : "", *id);
	text_add(out, "\"");
}

static void print_entry(struct text *out, const struct expectations *all,
			const struct result *result)
{
	enum verdict verdict = result->verdict > VERDICT_FAIL ? result->verdict : VERDICT_PASS;
	struct text rest = { 0 };

	for (int rule = 0; rule < RULE_COUNT; rule++) {
		if (all->everywhere[rule] || !result_breaks(result, rule))
			continue;
		text_add(&rest, " %s", rule_get(rule)->id);
		for (size_t i = 0; i < result->finding_count; i++)
			if ((int)result->findings[i].rule == rule && result->findings[i].unmet_line)
				text_add(&rest, "@%zu", result->findings[i].unmet_line);
		verdict = MAX(verdict, verdict_of_breaking(rule));
	}
	for (size_t i = 0; i < result->note_count; i++)
		text_add(&rest, " %s=%s", result->notes[i].name, result->notes[i].value);
	if (verdict == VERDICT_CRASH) {
		text_free(&rest);
		text_add(&rest, "%s%s", result->fault.kind == FAULT_LEAK ? " leak" : "",
			 steps_were_plain(all, result) ? " alone" : "");
	}
	expectations_print_id(out, result->scenario->id);
	text_add(out, " %s%s", verdict_name(verdict), text_str(&rest));
	text_free(&rest);
}

void expectations_compare(struct text *out, const struct expectations *expectations,
			  const struct result *result)
{
	const char *id = result->scenario->id;
	const struct expectation *entry = next_entry(expectations, id, NULL);

	if (!entry)
		text_add(out, "  expected: %s pass\n", id);
	for (; entry; entry = next_entry(expectations, id, entry))
		text_add(out, "  expected: %s\n", expectations->source.lines[entry->line - 1]);
	text_add(out, "  actual:   ");
	print_entry(out, expectations, result);
	text_add(out, "\n");
}

static bool changes(const struct expectations *old, const struct result *result)
{
	return result->scenario && result->verdict != VERDICT_ERROR &&
	       !expectations_allow(old, result);
}

/* Returns false if the entry stays as it is. */
static bool rewrite_entry(struct text *out, const struct expectations *old,
			  const struct expectation *entry, const struct result *results,
			  size_t count)
{
	for (const struct result *result = results; result < results + count; result++) {
		if (!result->scenario || strcmp(result->scenario->id, entry->id) != 0 ||
		    !changes(old, result))
			continue;
		/* Someone wrote the comment, so it stays for them to look at. */
		if (entry == next_entry(old, entry->id, NULL) &&
		    (*entry->comment || !is_plain_pass(old, result))) {
			print_entry(out, old, result);
			text_add(out, "%s%s\n", *entry->comment ? "  " : "", entry->comment);
		} else if (*entry->comment) {
			text_add(out, "%s\n", entry->comment);
		}
		return true;
	}
	return false;
}

void expectations_update(struct text *out, const struct expectations *old,
			 const struct result *results, size_t count)
{
	size_t next = 0;

	if (!old->source.line_count)
		text_add(out, "format %d\n", EXPECTATIONS_FORMAT);
	for (size_t line = 1; line <= old->source.line_count; line++) {
		bool is_entry = next < old->count && old->entries[next].line == line;

		if (!is_entry || !rewrite_entry(out, old, &old->entries[next], results, count))
			text_add(out, "%s\n", old->source.lines[line - 1]);
		next += is_entry;
	}
	for (const struct result *result = results; result < results + count; result++) {
		if (!changes(old, result) || next_entry(old, result->scenario->id, NULL))
			continue;
		print_entry(out, old, result);
		text_add(out, "\n");
	}
}
