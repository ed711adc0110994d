// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/normal_form.h"

#include <ctype.h>
#include <string.h>

#include "syntax/cursor.h"

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool starts_with_unit(struct cursor cursor)
{
	return cursor_take_keyword(&cursor, "s") || cursor_take_keyword(&cursor, "ms") ||
	       cursor_take_keyword(&cursor, "us");
}

static void print_string(struct text *out, struct cursor *cursor)
{
	const char *start = cursor->at++;

	while (*cursor->at && *cursor->at != '"')
		cursor->at += cursor->at[0] == '\\' && cursor->at[1] ? 2 : 1;
	cursor->at += !!*cursor->at;
	text_add_raw(out, start, cursor->at - start);
}

/* A blank stays only where it parts two words. */
static void print_tokens(struct text *out, struct cursor *cursor)
{
	bool after_word = false, in_hex = false, after_number = false;

	for (const char *end = cursor->at; !cursor_at_end(cursor); end = cursor->at) {
		char c = (char)tolower((unsigned char)*cursor->at);
		bool adjoins = after_word && cursor->at == end;

		if (c == '"' && !in_hex && !(adjoins && tolower((unsigned char)end[-1]) == 'x')) {
			print_string(out, cursor);
			after_word = false;
			continue;
		}
		in_hex ^= c == '"';
		if (after_word && !adjoins && is_in_word(c) && !in_hex &&
		    !(after_number && starts_with_unit(*cursor)))
			text_add(out, " ");
		text_add_raw(out, &c, 1);
		after_number = isdigit((unsigned char)c) && (!adjoins || after_number);
		after_word = is_in_word(c);
		cursor->at++;
	}
}

void normal_form_print(struct text *out, const struct source *source)
{
	struct cursor cursor = { source };

	while (cursor_next_line(&cursor)) {
		struct word first = cursor_word(&cursor, "");
		bool prefixed = cursor_take(&cursor, ":");

		if (!prefixed && !strcmp(first.chars, "title"))
			continue;
		if (prefixed)
			text_add(out, "%s:", first.chars);
		else
			cursor.at = first.at;
		/* A file's name is no string, but its case and its blanks count. */
		if (cursor_take_keyword(&cursor, "use")) {
			const char *name = cursor_here(&cursor);
			size_t len = strcspn(name, "#");

			while (len && isspace((unsigned char)name[len - 1]))
				len--;
			text_add(out, "use %.*s", (int)len, name);
		} else {
			print_tokens(out, &cursor);
		}
		text_add(out, "\n");
	}
}
