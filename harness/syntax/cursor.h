/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Reading one line of a source, and reporting a mistake with its file, line and column. */

#include <setjmp.h>

#include "rules/rules.h"
#include "syntax/source.h"
#include "syntax/words.h"

struct cursor {
	const struct source *source;
	size_t line; /* counted from 1 */
	const char *at;
	struct error *error;
	/* A mistake sets `error` to -EINVAL and jumps here, so parsers hold nothing to free. */
	jmp_buf *on_error;
};

struct word {
	char chars[WORD_SIZE];
	const char *at;
};

/* Moves to the next line that holds more than a comment. Returns false at the end of the file. */
bool cursor_next_line(struct cursor *cursor);

/* Each of these first skips blanks. A '#' ends the line. */
const char *cursor_here(struct cursor *cursor);
bool cursor_at_end(struct cursor *cursor);
void cursor_expect_end(struct cursor *cursor);
bool cursor_take(struct cursor *cursor, const char *sign);
void cursor_expect(struct cursor *cursor, const char *sign);
bool cursor_take_keyword(struct cursor *cursor, const char *keyword);

/* Letters, digits, '_' and any of @also, in lower case. Empty if there are none. */
struct word cursor_word(struct cursor *cursor, const char *also);

/* Reads one of @words, a @what, and returns its index. */
int cursor_choose(struct cursor *cursor, const char *what, const struct words *words);

/* Reads the id of a rule in the catalogue. */
enum rule_id cursor_rule(struct cursor *cursor, bool to_be_broken);

/* Reads the number of a format, which must be @version. @what names such files, in the plural. */
void cursor_expect_version(struct cursor *cursor, const char *what, int version);

/* Reads the first line, "format N", of a file that is called @one, and of its kind @many. */
void cursor_expect_format(struct cursor *cursor, const char *one, const char *many, int version);

/* Reads a scenario's id, which may be in quotes. The caller frees it. */
char *cursor_id(struct cursor *cursor);

_Noreturn void cursor_fail(const struct cursor *cursor, const char *at, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Says that @word is no @what, and names the nearest that is. */
_Noreturn void cursor_fail_unknown(const struct cursor *cursor, const struct word *word,
				   const char *what, const struct words *words);
