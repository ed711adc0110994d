// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "syntax/cursor.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define CONTEXT_SHOWN 100
#define LONGEST_LIST 1200

const char *cursor_here(struct cursor *cursor)
{
	for (;;) {
		cursor->at += strspn(cursor->at, " \t\f\v");
		/* Text pasted from a web page has these. */
		if (strncmp(cursor->at, NO_BREAK_SPACE, 2) != 0)
			return cursor->at;
		cursor->at += 2;
	}
}

bool cursor_at_end(struct cursor *cursor)
{
	return !*cursor_here(cursor) || *cursor->at == '#';
}

bool cursor_next_line(struct cursor *cursor)
{
	while (cursor->line < cursor->source->line_count) {
		cursor->at = cursor->source->lines[cursor->line++];
		if (!cursor_at_end(cursor))
			return true;
	}
	return false;
}

void cursor_expect_end(struct cursor *cursor)
{
	if (!cursor_at_end(cursor))
		cursor_fail(cursor, cursor->at, "the line should end here");
}

bool cursor_take(struct cursor *cursor, const char *sign)
{
	if (strncmp(cursor_here(cursor), sign, strlen(sign)) != 0)
		return false;
	cursor->at += strlen(sign);
	return true;
}

void cursor_expect(struct cursor *cursor, const char *sign)
{
	if (!cursor_take(cursor, sign))
		cursor_fail(cursor, cursor->at, "'%s' is missing here", sign);
}

struct word cursor_word(struct cursor *cursor, const char *also)
{
	struct word word = { .at = cursor_here(cursor) };

	for (size_t len = 0;; len++, cursor->at++) {
		unsigned char c = *cursor->at;

		if (!c || !(isalnum(c) || c == '_' || strchr(also, c)))
			return word;
		if (len == WORD_SIZE - 1)
			cursor_fail(cursor, word.at, "a word may have at most %d letters",
				    WORD_SIZE - 1);
		word.chars[len] = (char)tolower(c);
	}
}

bool cursor_take_keyword(struct cursor *cursor, const char *keyword)
{
	struct word word = cursor_word(cursor, "");

	if (!strcmp(word.chars, keyword))
		return true;
	cursor->at = word.at;
	return false;
}

int cursor_choose(struct cursor *cursor, const char *what, const struct words *words)
{
	struct word word = cursor_word(cursor, ".-");
	int index = words_find(words, word.chars);

	if (index < 0)
		cursor_fail_unknown(cursor, &word, what, words);
	return index;
}

static bool starts_a_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static size_t count_characters(const char *from, const char *to)
{
	size_t count = 0;

	for (; from < to; from++)
		count += starts_a_character(*from);
	return count;
}

static void show_line(struct text *out, const char *line, const char *at)
{
	const char *from = at - line > CONTEXT_SHOWN ? at - CONTEXT_SHOWN : line;
	const char *to = at + strnlen(at, CONTEXT_SHOWN);

	text_add(out, "\n  ");
	for (const char *c = from; c < to; c++)
		text_add_raw(out, iscntrl((unsigned char)*c) ? " " : c, 1);
	text_add(out, "\n  %*s^", (int)count_characters(from, at), "");
}

void cursor_fail(const struct cursor *cursor, const char *at, const char *format, ...)
{
	const char *line = cursor->line ? cursor->source->lines[cursor->line - 1] : at;
	struct text message = { 0 };
	va_list args;

	text_add(&message, "%s:%zu:%zu: ", cursor->source->path, MAX(cursor->line, 1),
		 count_characters(line, at) + 1);
	va_start(args, format);
	text_vadd(&message, format, args);
	va_end(args);
	if (cursor->line)
		show_line(&message, line, at);
	error_set(cursor->error, -EINVAL, "%s", text_str(&message));
	text_free(&message);
	longjmp(*cursor->on_error, 1);
}

static _Noreturn void list_valid(const struct cursor *cursor, const struct word *word,
				 const char *what, const struct words *words)
{
	char list[LONGEST_LIST] = "";
	size_t len = 0, i = 0;

	for (; i < words->count && len + strlen(words->list[i]) + 1 < sizeof(list); i++)
		if (words_find(words, words->list[i]) == (int)i)
			len += snprintf(list + len, sizeof(list) - len, " %s", words->list[i]);
	cursor_fail(cursor, word->at, "unknown %s '%.*s'; there are:%s%s", what,
		    (int)strlen(word->chars), word->at, list, i < words->count ? " ..." : "");
}

void cursor_fail_unknown(const struct cursor *cursor, const struct word *word, const char *what,
			 const struct words *words)
{
	const char *nearest = words_nearest(words, word->chars);
	int len = (int)strlen(word->chars);

	if (!len && nearest)
		cursor_fail(cursor, word->at, "expected a word here: some %s, such as '%s'", what,
			    words->list[0]);
	if (!nearest)
		cursor_fail(cursor, word->at, "unknown %s '%.*s'; there is none here", what, len,
			    word->at);
	/* A guess that has hardly a letter right helps nobody. */
	if (word_distance(nearest, word->chars) >= (size_t)len - (len > 3) &&
	    strncasecmp(nearest, word->chars, 1) != 0)
		list_valid(cursor, word, what, words);
	cursor_fail(cursor, word->at, "unknown %s '%.*s'; did you mean '%s'?", what, len, word->at,
		    nearest);
}

enum rule_id cursor_rule(struct cursor *cursor, bool to_be_broken)
{
	const char *at = cursor_here(cursor);
	struct words valid = { 0 };
	enum rule_id found;

	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
		words_add(&valid, rule_get(rule)->id);
	found = RULE_NONE + 1 + cursor_choose(cursor, "rule", &valid);
	/* A file may name a rule that an earlier release could still break. */
	if (to_be_broken && rule_get(found)->level == RULE_MAY && !rule_revised_in(found))
		cursor_fail(cursor, at, "this rule only allows something, so nothing can break it");
	return found;
}

void cursor_expect_version(struct cursor *cursor, const char *what, int version)
{
	struct word given = cursor_word(cursor, ".");
	char *end;

	if (strtol(given.chars, &end, 10) != version || *end)
		cursor_fail(cursor, given.at, "this version of rdmadrill reads %s of format %d",
			    what, version);
}

/* An id is UTF-8, but a file may spell it with the bytes of the scenario's name. */
static char *take_id(struct text *spelled)
{
	struct text id = { 0 };

	text_add_utf8(&id, text_str(spelled), spelled->len);
	text_free(spelled);
	return text_take(&id);
}

char *cursor_id(struct cursor *cursor)
{
	const char *start = cursor_here(cursor);
	struct text id = { 0 };

	if (*start != '"') {
		const char *pasted = strstr(start, NO_BREAK_SPACE),
			   *blank = start + strcspn(start, " \t");

		cursor->at = pasted && pasted < blank ? pasted : blank;
		text_add_raw(&id, start, cursor->at - start);
		return take_id(&id);
	}
	for (cursor->at++; *cursor->at && *cursor->at != '"'; cursor->at++) {
		cursor->at += cursor->at[0] == '\\' && cursor->at[1];
		text_add_raw(&id, cursor->at, 1);
	}
	if (*cursor->at) {
		cursor->at++;
		return take_id(&id);
	}
	text_free(&id);
	cursor_fail(cursor, start, "this id has no closing '\"'");
}

void cursor_expect_format(struct cursor *cursor, const char *one, const char *many, int version)
{
	if (!cursor_next_line(cursor) || !cursor_take_keyword(cursor, "format"))
		cursor_fail(cursor, cursor->at, "%s starts with the line 'format %d'", one,
			    version);
	cursor_expect_version(cursor, many, version);
	cursor_expect_end(cursor);
}
