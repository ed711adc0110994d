// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/expectations_read.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "exec/note.h"
#include "reports/expectations.h"
#include "reports/must_pass_read.h"
#include "syntax/cursor.h"

static void read_value(struct cursor *cursor, struct expected_note *note)
{
	note->exact = cursor_take(cursor, "\"");
	note->value.start = cursor->at;
	while (*cursor->at &&
	       (isalnum((unsigned char)*cursor->at) || strchr(NOTE_SIGNS ",%", *cursor->at)))
		cursor->at++;
	note->value.end = cursor->at;
	if (note->exact && *cursor->at != '"')
		cursor_fail(cursor, cursor->at,
			    "expected the closing '\"' here; a note has other bytes as %%XX");
	if (note->value.end == note->value.start)
		cursor_fail(cursor, cursor->at, "the note has no value");
	cursor->at += note->exact;
}

static bool read_note(struct cursor *cursor, struct expectation *entry)
{
	struct cursor ahead = *cursor;
	struct word name = cursor_word(&ahead, "");
	struct expected_note *note;

	if (!name.chars[0] || !cursor_take(&ahead, "="))
		return false;
	for (size_t i = 0; i < entry->note_count; i++)
		if (!strcmp(entry->notes[i].name, name.chars))
			cursor_fail(cursor, name.at, "this note is given twice");
	note = ARRAY_PUSH(entry->notes, entry->note_count);
	memcpy(note->name, name.chars, WORD_SIZE);
	*cursor = ahead;
	read_value(cursor, note);
	return true;
}

static void read_steps_of(struct cursor *cursor, struct expectation *entry, enum rule_id rule)
{
	while (cursor_take(cursor, "@")) {
		struct word word = cursor_word(cursor, "");
		bool is_line = strncmp(word.chars, "step", strlen("step")) != 0;
		char *end;
		size_t number = strtoul(word.chars + (is_line ? 0 : strlen("step")), &end, 10);

		if (!number || *end)
			cursor_fail(cursor, word.at, "expected a step here, as in @step3");
		*ARRAY_PUSH(entry->steps, entry->step_count) =
			(struct expected_step){ rule, number, is_line, { word.at, cursor->at } };
	}
}

static void read_entry(struct cursor *cursor, struct expectation *entry)
{
	enum verdict implied = VERDICT_PASS;
	bool revised = false;
	struct words verdicts = { 0 };
	const char *at;

	entry->line = cursor->line;
	entry->place = text_format("%s:%zu", cursor->source->path, cursor->line);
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
		read_steps_of(cursor, entry, rule);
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

static void read_general(struct cursor *cursor, struct expectations *expectations)
{
	struct general_line *general =
		ARRAY_PUSH(expectations->general, expectations->general_count);

	general->line = cursor->line;
	general->cancels = cursor_take_keyword(cursor, "not");
	do {
		enum rule_id rule = cursor_rule(cursor, true);

		general->rules[rule] = true;
		expectations->everywhere[rule] = !general->cancels;
	} while (cursor_take(cursor, ",") || !cursor_at_end(cursor));
	general->comment = cursor->at;
}

static void read_crash(struct cursor *cursor, struct crash_digest *digest)
{
	const size_t digits = sizeof(digest->hex) - 1;
	const char *at = cursor_here(cursor);

	if (strspn(at, "0123456789abcdefABCDEF") != digits)
		cursor_fail(cursor, at, "expected the %zu hexadecimal digits of a crash here",
			    digits);
	memcpy(digest->hex, at, digits);
	cursor->at = at + digits;
	cursor_expect_end(cursor);
}

/* A scenario may be called "use", or have an id that starts with the word. */
static bool take_use(struct cursor *cursor)
{
	struct cursor ahead = *cursor, name;

	if (strncasecmp(cursor_here(&ahead), "use", strlen("use")) != 0)
		return false;
	ahead.at += strlen("use");
	name = ahead;
	if (cursor_here(&name) == ahead.at || cursor_at_end(&name) ||
	    verdict_named(cursor_word(&name, ".-/").chars) != VERDICT_COUNT)
		return false;
	*cursor = ahead;
	return true;
}

static void read_lines(struct cursor *cursor, struct expectations *expectations)
{
	cursor_expect_format(cursor, "an expectations file", "expectations", EXPECTATIONS_FORMAT);
	expectations->format_line = cursor->line;
	while (cursor_next_line(cursor)) {
		if (cursor_take(cursor, "*")) {
			if (cursor_take_keyword(cursor, "crash"))
				read_crash(cursor, ARRAY_PUSH(expectations->crashes,
							      expectations->crash_count));
			else
				read_general(cursor, expectations);
		} else if (take_use(cursor)) {
			struct use_line use = { cursor->line, cursor_id(cursor) };

			*ARRAY_PUSH(expectations->uses, expectations->use_count) = use;
			cursor_expect_end(cursor);
		} else {
			read_entry(cursor, ARRAY_PUSH(expectations->entries, expectations->count));
		}
	}
}

static int parse(struct expectations *expectations, struct error *error)
{
	jmp_buf on_error;
	struct cursor cursor = { &expectations->source, 0, "", error, &on_error };

	if (setjmp(on_error))
		return -EINVAL;
	read_lines(&cursor, expectations);
	return 0;
}

int expectations_read(struct expectations *expectations, const char *path, struct error *error)
{
	int err;

	*expectations = (struct expectations){ 0 };
	err = source_read(&expectations->source, path, error);
	return err ? err : parse(expectations, error);
}

int expectations_from_text(struct expectations *expectations, const char *name, const char *text,
			   struct error *error)
{
	*expectations = (struct expectations){ 0 };
	source_from_text(&expectations->source, name, text);
	return parse(expectations, error);
}

int first_suite_read(json_t **ids, const char *data_directory, struct error *error)
{
	char *path = text_format("%s/" FIRST_SUITE, data_directory);
	struct must_pass list;
	int err = must_pass_open(&list, path, data_directory, error);

	*ids = err ? NULL : json_incref(list.digests);
	must_pass_free(&list);
	free(path);
	return err;
}

static void free_one(struct expectations *expectations)
{
	for (size_t i = 0; i < expectations->count; i++) {
		free(expectations->entries[i].id);
		free(expectations->entries[i].place);
		free(expectations->entries[i].steps);
		free(expectations->entries[i].notes);
	}
	for (size_t i = 0; i < expectations->use_count; i++)
		free(expectations->uses[i].file);
	free(expectations->entries);
	free(expectations->general);
	free(expectations->crashes);
	free(expectations->uses);
	json_decref(expectations->first_suite);
	source_free(&expectations->source);
}

void expectations_free(struct expectations *expectations)
{
	if (expectations->merged)
		free_one(expectations->merged);
	free(expectations->merged);
	free_one(expectations);
	*expectations = (struct expectations){ 0 };
}
