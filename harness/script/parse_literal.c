// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "script/parse_literal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/minmax.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

static struct expression *constant(struct parser *parser, enum value_kind kind, const void *bytes,
				   size_t len)
{
	struct expression *literal = parser_alloc(parser, sizeof(*literal));

	literal->kind = kind;
	literal->bytes = (const uint8_t *)parser_keep(parser, bytes, len);
	literal->len = len;
	return literal;
}

static struct expression *parse_address(struct parser *parser)
{
	struct cursor *cursor = &parser->cursor;
	size_t len = strspn(cursor->at, HEX_DIGITS ":.");
	char word[WORD_SIZE] = "";
	struct ip_addr addr;

	memcpy(word, cursor->at, MIN(len, sizeof(word) - 1));
	if (ip_addr_parse(&addr, word))
		return NULL;
	cursor->at += len;
	return constant(parser, VALUE_ADDRESS, addr.bytes, sizeof(addr.bytes));
}

static char parse_hex_pair(struct cursor *cursor)
{
	char pair[3] = "";

	if (strspn(cursor->at, HEX_DIGITS) < 2)
		cursor_fail(cursor, cursor->at, "expected two hexadecimal digits here");
	memcpy(pair, cursor->at, 2);
	cursor->at += 2;
	return (char)strtoul(pair, NULL, 16);
}

static char parse_character(struct cursor *cursor)
{
	static const char escapes[] = "\\\"ntr0", meanings[] = "\\\"\n\t\r";
	const char *escape;

	if (*cursor->at != '\\')
		return *cursor->at++;
	if (cursor->at[1] == 'x') {
		cursor->at += 2;
		return parse_hex_pair(cursor);
	}
	escape = cursor->at[1] ? strchr(escapes, cursor->at[1]) : NULL;
	if (!escape)
		cursor_fail(cursor, cursor->at,
			    "the escapes are \\\\ \\\" \\n \\t \\r \\0 and \\xNN");
	cursor->at += 2;
	return meanings[escape - escapes];
}

static struct expression *parse_string(struct parser *parser, const char *start, bool hex)
{
	struct cursor *cursor = &parser->cursor;
	char bytes[WIRE_MAX_SIZE];
	size_t len = 0;

	while (*(hex ? cursor_here(cursor) : cursor->at) != '"') {
		if (!*cursor->at)
			cursor_fail(cursor, start, "this string has no closing '\"'");
		if (len == sizeof(bytes))
			cursor_fail(cursor, start, "a string holds at most %zu bytes",
				    sizeof(bytes));
		if (hex)
			bytes[len++] = parse_hex_pair(cursor);
		else
			bytes[len++] = parse_character(cursor);
	}
	cursor->at++;
	return constant(parser, VALUE_BYTES, bytes, len);
}

static nsec_t parse_unit(struct cursor *cursor)
{
	static const struct words names = { { "s", "ms", "us" }, 3 };
	static const nsec_t units[] = { SEC, MSEC, USEC };
	struct word word = cursor_word(cursor, "");
	int unit = words_find(&names, word.chars);

	if (unit < 0)
		cursor_fail_unknown(cursor, &word, "unit of time", &names);
	return units[unit];
}

/* A unit may stand apart from its number, where the next word cannot be mistaken for one. */
static bool unit_follows(struct cursor cursor)
{
	return isalpha((unsigned char)*cursor.at) || cursor_take_keyword(&cursor, "s") ||
	       cursor_take_keyword(&cursor, "ms") || cursor_take_keyword(&cursor, "us");
}

static struct expression *parse_number(struct parser *parser)
{
	struct expression *literal = constant(parser, VALUE_NUMBER, "", 0);
	struct cursor *cursor = &parser->cursor;
	const char *start = cursor->at, *fraction = NULL;
	bool hex = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
	char *end;
	nsec_t unit;

	errno = 0;
	literal->number = (int64_t)strtoull(start, &end, hex ? 16 : 10);
	if (errno)
		cursor_fail(cursor, start, "this number does not fit in 64 bits");
	cursor->at = end;
	if (hex && isalnum((unsigned char)*end))
		cursor_fail(cursor, start, "this is not a hexadecimal number");
	if (!hex && end[0] == '.' && isdigit((unsigned char)end[1])) {
		fraction = end + 1;
		cursor->at = fraction + strspn(fraction, "0123456789");
	}
	if (hex || !unit_follows(*cursor)) {
		if (fraction)
			cursor_fail(cursor, start,
				    "only a time, such as 1.5s, may have a fraction");
		return literal;
	}

	literal->kind = VALUE_TIME;
	unit = parse_unit(cursor);
	if ((uint64_t)literal->number >= (uint64_t)(NEVER / unit))
		cursor_fail(cursor, start, "this time does not fit in 64 bits");
	literal->number *= unit;
	for (; fraction && isdigit((unsigned char)*fraction); fraction++)
		literal->number += (*fraction - '0') * (unit /= 10);
	return literal;
}

struct expression *parse_literal(struct parser *parser)
{
	struct cursor *cursor = &parser->cursor;
	const char *start = cursor_here(cursor);
	struct expression *address = parse_address(parser);

	if (address)
		return address;
	if (cursor_take(cursor, "\""))
		return parse_string(parser, start, false);
	if (cursor_take(cursor, "x\"") || cursor_take(cursor, "X\""))
		return parse_string(parser, start, true);
	return isdigit((unsigned char)*start) ? parse_number(parser) : NULL;
}
