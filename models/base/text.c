// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define BYTES_SHOWN 48

static char *reserve(struct text *text, size_t len)
{
	if (!text->chars || text->len + len >= text->room) {
		text->room = 2 * (text->len + len) + 32;
		text->chars = alloc_check(realloc(text->chars, text->room));
	}
	return text->chars + text->len;
}

void text_vadd(struct text *text, const char *format, va_list args)
{
	char *end = reserve(text, 0);
	va_list again;
	int len;

	va_copy(again, args);
	len = vsnprintf(end, text->room - text->len, format, args);
	if (len > 0 && (size_t)len >= text->room - text->len)
		vsnprintf(reserve(text, len), (size_t)len + 1, format, again);
	va_end(again);
	text->len += MAX(len, 0);
}

void text_add(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vadd(text, format, args);
	va_end(args);
}

void text_add_raw(struct text *text, const void *bytes, size_t len)
{
	char *end = reserve(text, len);

	if (len)
		memcpy(end, bytes, len);
	end[len] = '\0';
	text->len += len;
}

void text_add_number(struct text *text, uint64_t number)
{
	char digits[20];
	size_t first = sizeof(digits);

	do
		digits[--first] = (char)('0' + number % 10);
	while (number /= 10);
	text_add_raw(text, digits + first, sizeof(digits) - first);
}

void text_add_hex(struct text *text, const uint8_t *bytes, size_t len)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < len; i++)
		text_add_raw(text, (char[]){ digits[bytes[i] >> 4], digits[bytes[i] & 15] }, 2);
}

static bool is_printable(int c)
{
	return c >= ' ' && c <= '~';
}

bool text_add_unhexed(struct text *text, const char *hex)
{
	static const char digits[] = "0123456789abcdef";

	for (; hex[0] && hex[1]; hex += 2) {
		const char *high = strchr(digits, hex[0]), *low = strchr(digits, hex[1]);

		if (!high || !low)
			return false;
		text_add_raw(text, &(uint8_t){ (high - digits) << 4 | (low - digits) }, 1);
	}
	return !*hex;
}

void text_add_bytes(struct text *text, const uint8_t *bytes, size_t len)
{
	size_t shown = MIN(len, BYTES_SHOWN);
	bool plain = true;

	for (size_t i = 0; i < shown; i++)
		plain &= is_printable(bytes[i]) && bytes[i] != '"' && bytes[i] != '\\';
	text_add(text, plain ? "\"" : "x\"");
	if (plain)
		text_add_raw(text, bytes, shown);
	else
		text_add_hex(text, bytes, shown);
	text_add(text, "\"");
	if (shown < len)
		text_add(text, "...(%zu bytes)", len);
}

void text_add_printable(struct text *text, const char *chars, size_t len)
{
	for (size_t i = 0; i < len; i++)
		text_add_raw(text, is_printable(chars[i]) || chars[i] == '\n' ? &chars[i] : "?", 1);
}

/* How many bytes a character has that starts with this one, or 0 if none does. */
static size_t utf8_length(uint8_t first)
{
	return first < 0x80   ? 1
	       : first < 0xc2 ? 0
	       : first < 0xe0 ? 2
	       : first < 0xf0 ? 3
	       : first < 0xf5 ? 4
			      : 0;
}

static bool is_continuation(uint8_t byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Returns the length of the first character, or 0 if it is not valid. */
static size_t utf8_decode(const uint8_t *bytes, size_t len, uint32_t *code)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t size = utf8_length(*bytes);

	*code = size > 1 ? *bytes & 0x7fu >> size : *bytes;
	for (size_t i = 1; i < size; i++) {
		if (i == len || !is_continuation(bytes[i]))
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < lowest[size] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return size;
}

static bool is_control(uint32_t code)
{
	static const uint16_t ranges[][2] = {
		{ 0x00, 0x08 }, /* C0, less the tab and the newline */
		{ 0x0b, 0x1f },
		{ 0x7f, 0x9f },	    /* DEL and C1 */
		{ 0x061c, 0x061c }, /* marks of direction */
		{ 0x200e, 0x200f },
		{ 0x2028, 0x202e }, /* separators of lines, embeddings and overrides */
		{ 0x2066, 0x2069 }, /* isolates */
		{ 0xfffe, 0xffff }, /* which XML forbids */
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges) && code >= ranges[i][0]; i++)
		if (code <= ranges[i][1])
			return true;
	return false;
}

static void add_escaped(struct text *text, const char *chars, size_t len, bool controls_too)
{
	const uint8_t *bytes = (const uint8_t *)chars;
	size_t added = 0;

	for (size_t at = 0; at < len;) {
		uint32_t code;
		size_t size = utf8_decode(bytes + at, len - at, &code);
		bool ends_line = code == '\r' && at + 1 < len && bytes[at + 1] == '\n';

		if (size && (!controls_too || ends_line || !is_control(code))) {
			at += size;
			continue;
		}
		text_add_raw(text, bytes + added, at - added);
		text_add(text, size ? "\\u%04x" : "\\x%02x", size ? (unsigned int)code : bytes[at]);
		added = at += MAX(size, 1);
	}
	text_add_raw(text, bytes + added, len - added);
}

void text_add_utf8(struct text *text, const char *chars, size_t len)
{
	add_escaped(text, chars, len, false);
}

void text_add_visible(struct text *text, const char *chars, size_t len)
{
	add_escaped(text, chars, len, true);
}

size_t text_whole_characters(const struct text *text)
{
	for (size_t back = 1; back <= MIN(text->len, 3); back++) {
		uint8_t byte = text->chars[text->len - back];

		if (!is_continuation(byte))
			return text->len -
			       ((byte == '\r' ? 2 : utf8_length(byte)) > back ? back : 0);
	}
	return text->len;
}

size_t text_last_lines(const struct text *text, size_t count)
{
	size_t start = text->len - (text->len && text->chars[text->len - 1] == '\n');

	while (start && (text->chars[start - 1] != '\n' || --count))
		start--;
	return start;
}

void text_add_last_lines(struct text *text, const struct text *from, size_t count)
{
	size_t start = text_last_lines(from, count);

	if (from->len)
		text_add_printable(text, from->chars + start,
				   from->len - start - (from->chars[from->len - 1] == '\n'));
}

void shell_add_word(struct text *command, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,";

	if (*word && !word[strspn(word, plain)]) {
		text_add(command, " %s", word);
		return;
	}
	text_add(command, " '");
	for (; *word; word++)
		if (*word == '\'')
			text_add(command, "'\\''");
		else
			text_add_raw(command, word, 1);
	text_add(command, "'");
}

void text_drop_front(struct text *text, size_t len)
{
	if (!len)
		return;
	text->len -= len;
	memmove(text->chars, text->chars + len, text->len + 1);
}

const char *text_str(const struct text *text)
{
	return text->chars ? text->chars : "";
}

char *text_take(struct text *text)
{
	char *chars = text->chars ? text->chars : alloc_string("");

	*text = (struct text){ 0 };
	return chars;
}

void text_free(struct text *text)
{
	free(text->chars);
	*text = (struct text){ 0 };
}

char *text_format(const char *format, ...)
{
	struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_vadd(&text, format, args);
	va_end(args);
	return text_take(&text);
}
