// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/expectations_read.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "reports/expectations.h"
#include "syntax/cursor.h"

static bool read_note(struct cursor *cursor, struct expectation *entry)
{
	struct cursor ahead = *cursor;
	struct word name = cursor_word(&ahead, ""), value;
	struct expected_note *note;

	if (!name.chars[0] || !cursor_take(&ahead, "="))
		return false;
	value = cursor_word(&ahead, NOTE_SIGNS ",");
	if (!value.chars[0])
		cursor_fail(cursor, value.at, "the note has no value");
	for (size_t i = 0; i < entry->note_count; i++)
		if (!strcmp(entry->notes[i].name, name.chars))
			cursor_fail(cursor, name.at, "this note is given twice");
	note = ARRAY_PUSH(entry->notes, entry->note_count);
	memcpy(note->name, name.chars, WORD_SIZE);
	memcpy(note->value, value.chars, WORD_SIZE);
	*cursor = ahead;
	return true;
}

static void read_lines_of(struct cursor *cursor, struct expectation *entry, enum rule_id rule)
{
	while (cursor_take(cursor, "@")) {
		struct word digits = cursor_word(cursor, "");
		char *end;
		size_t line = strtoul(digits.chars, &end, 10);

		if (!line || *end)
			cursor_fail(cursor, digits.at,
				    "expected the number of a scenario's line here");
		*ARRAY_PUSH(entry->lines, entry->line_count) = (struct expected_line){ rule, line };
	}
}

static void read_entry(struct cursor *cursor, struct expectation *entry)
{
	enum verdict implied = VERDICT_PASS;
	bool revised = false;
	struct words verdicts = { 0 };
	const char *at;

	entry->line = cursor->line;
	entry->id = cursor_id(cursor);
	at = cursor_here(cursor);
	if (cursor_take_keyword(cursor, "error"))
		cursor_fail(cursor, at,
			    "an error says nothing about the device, so it cannot be expected");
	for (int verdict = 0; verdict < VERDICT_ERROR; verdict++)
		words_add(&verdicts, verdict_name(verdict));
	entry->verdict = cursor_choose(cursor, "verdict", &verdicts);
	entry->leak = entry->verdict == VERDICT_CRASH && cursor_take_keyword(cursor, "leak");
	entry->alone = entry->verdict == VERDICT_CRASH && cursor_take_keyword(cursor, "alone");

	while (entry->verdict != VERDICT_CRASH && !cursor_at_end(cursor)) {
		enum rule_id rule;

		if (cursor_take(cursor, ",") || read_note(cursor, entry))
			continue;
		rule = cursor_rule(cursor, true);
		entry->rules[rule] = true;
		read_lines_of(cursor, entry, rule);
		implied = MAX(implied, verdict_of_breaking(rule));
		revised |= !!rule_revised_in(rule);
	}
	cursor_expect_end(cursor);
	entry->comment = cursor->at;
	/* A revised rule may have had another level when the file was written. */
	if (implied == (entry->verdict <= VERDICT_FAIL ? entry->verdict : VERDICT_PASS) ||
	    (revised && (entry->verdict == VERDICT_WARN || entry->verdict == VERDICT_FAIL)))
		return;
	if (implied == VERDICT_PASS)
		cursor_fail(cursor, at, "name the rules that are broken after '%s'",
			    verdict_name(entry->verdict));
	cursor_fail(cursor, at, "these rules give the verdict '%s'", verdict_name(implied));
}

static void read_lines(struct cursor *cursor, struct expectations *expectations)
{
	cursor_expect_format(cursor, "an expectations file", "expectations", EXPECTATIONS_FORMAT);
	while (cursor_next_line(cursor)) {
		if (!cursor_take(cursor, "*")) {
			read_entry(cursor, ARRAY_PUSH(expectations->entries, expectations->count));
			continue;
		}
		do
			expectations->everywhere[cursor_rule(cursor, true)] = true;
		while (cursor_take(cursor, ",") || !cursor_at_end(cursor));
	}
}

int expectations_read(struct expectations *expectations, const char *path, struct error *error)
{
	jmp_buf on_error;
	struct cursor cursor = { &expectations->source, 0, "", error, &on_error };
	int err;

	*expectations = (struct expectations){ 0 };
	err = source_read(&expectations->source, path, error);
	if (err)
		return err;
	if (setjmp(on_error))
		return -EINVAL;
	read_lines(&cursor, expectations);
	return 0;
}

void expectations_free(struct expectations *expectations)
{
	for (size_t i = 0; i < expectations->count; i++) {
		free(expectations->entries[i].id);
		free(expectations->entries[i].lines);
		free(expectations->entries[i].notes);
	}
	free(expectations->entries);
	source_free(&expectations->source);
}
