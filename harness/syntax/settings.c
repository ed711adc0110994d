// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "syntax/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "wire/address.h"

#define MAX_VALUE 2048
#define MAC_SIZE 6

struct value_text {
	char chars[MAX_VALUE];
	const char *at;
};

static bool at_comment(struct cursor *cursor)
{
	return cursor_at_end(cursor) || *cursor->at == ';';
}

/* Up to the closing quote, or else to a comment sign behind a blank. */
static struct value_text take_text(struct cursor *cursor)
{
	struct value_text value = { .at = cursor_here(cursor) };
	const char *start = value.at, *end = start;

	if (*start == '"' || *start == '\'') {
		end = strchr(++start, *value.at);
		if (!end)
			cursor_fail(cursor, value.at, "this quote is not closed");
		cursor->at = end + 1;
	} else {
		for (; !at_comment(cursor); end = cursor->at)
			do
				cursor->at++;
			while (*cursor->at && !strchr(" \t\xc2", *cursor->at));
	}
	if (end - start >= MAX_VALUE)
		cursor_fail(cursor, value.at, "a value may have at most %d bytes", MAX_VALUE - 1);
	memcpy(value.chars, start, end - start);
	return value;
}

static int64_t take_number(struct cursor *cursor, const struct setting *key)
{
	struct value_text value = take_text(cursor);
	bool factor = key->kind == SETTING_PERCENT;
	double number;
	char *end;

	if (factor && strchr(value.chars, ','))
		*strchr(value.chars, ',') = '.';
	number = strtod(value.chars, &end) * (factor ? 100 : 1);
	if (isdigit((unsigned char)*value.chars) && !*end && number >= (double)key->least &&
	    number <= (double)key->most && (factor || number == (double)(int64_t)number))
		return (int64_t)(number + (factor ? 0.5 : 0));
	cursor_fail(cursor, value.at, "%s takes a number from %g to %.0f", key->name,
		    (double)key->least / (factor ? 100 : 1),
		    (double)key->most / (factor ? 100 : 1));
}

static void take_address(struct cursor *cursor, const struct setting *key, struct ip_addr *addr)
{
	struct value_text value = take_text(cursor);
	bool v4;

	if (strchr(value.chars, '/'))
		cursor_fail(cursor, value.at, "give the address alone, without a prefix length");
	if (ip_addr_parse(addr, value.chars))
		cursor_fail(cursor, value.at, "this is not an address; names are not looked up");
	v4 = ip_addr_is_v4(addr);
	if (key->kind != SETTING_GID && v4 != (key->kind == SETTING_IPV4))
		cursor_fail(cursor, value.at, "this is an IPv%d address", v4 ? 4 : 6);
	if (!ip_addr_is_one_host(addr))
		cursor_fail(cursor, value.at, "this is not the address of one host");
}

static void take_mac(struct cursor *cursor, uint8_t *mac)
{
	struct value_text value = take_text(cursor);

	for (size_t i = 0; i < MAC_SIZE; i++) {
		const char *pair = value.chars + 3 * i;

		if (strspn(pair, "0123456789abcdefABCDEF") != 2 ||
		    (i == MAC_SIZE - 1 ? pair[2] != '\0' : pair[2] != ':' && pair[2] != '-'))
			cursor_fail(cursor, value.at, "write a MAC address like 02:00:00:00:00:01");
		mac[i] = strtoul(pair, NULL, 16);
	}
	if (mac[0] & 1)
		cursor_fail(cursor, value.at, "this is not the address of one host");
}

static void take_bytes(struct cursor *cursor, const struct setting *key, struct text *bytes)
{
	bool hex = tolower(*cursor_here(cursor)) == 'x' && cursor->at[1] == '"';
	struct value_text value;

	cursor->at += hex;
	value = take_text(cursor);
	for (const char *c = value.chars; *(c += hex ? strspn(c, " \t\xc2\xa0") : 0);
	     c += 1 + hex) {
		uint8_t byte = *c;

		if (hex && (!isxdigit(byte) || !isxdigit((unsigned char)c[1])))
			cursor_fail(cursor, value.at + 1 + (c - value.chars),
				    "expected two hexadecimal digits here");
		if (hex)
			byte = strtoul((char[]){ c[0], c[1], 0 }, NULL, 16);
		text_add_raw(bytes, &byte, 1);
	}
	if (bytes->len > (size_t)key->most)
		cursor_fail(cursor, value.at, "%s holds at most %" PRId64 " bytes", key->name,
			    key->most);
}

/* A choice may be in quotes, like any other value. */
static int64_t take_words(struct cursor *cursor, const struct setting *key)
{
	bool quoted = cursor_take(cursor, "\"");
	int64_t set = 0;

	if (key->kind == SETTING_CHOICE)
		set = cursor_choose(cursor, key->name, key->words);
	while (key->kind == SETTING_SET && !at_comment(cursor) && *cursor->at != '"')
		if (!cursor_take(cursor, ","))
			set |= BIT(cursor_choose(cursor, "word", key->words));
	if (quoted)
		cursor_expect(cursor, "\"");
	return set;
}

static void take_version(struct cursor *cursor, const struct setting *key)
{
	bool quoted = cursor_take(cursor, "\"");

	cursor_expect_version(cursor, "such files", (int)key->least);
	if (quoted)
		cursor_expect(cursor, "\"");
}

static void take_value(struct cursor *cursor, const struct setting *key, void *place)
{
	if (at_comment(cursor) && key->kind != SETTING_SET)
		cursor_fail(cursor, cursor->at, "%s needs a value", key->name);
	switch (key->kind) {
	case SETTING_COMMAND:
		*(char **)place = alloc_string(cursor->at);
		cursor->at += strlen(cursor->at);
		break;
	case SETTING_TEXT:
		*(char **)place = alloc_string(take_text(cursor).chars);
		break;
	case SETTING_BYTES:
		take_bytes(cursor, key, place);
		break;
	case SETTING_NUMBER:
	case SETTING_PERCENT:
		*(int64_t *)place = take_number(cursor, key);
		break;
	case SETTING_VERSION:
		take_version(cursor, key);
		break;
	case SETTING_CHOICE:
	case SETTING_SET:
		*(int64_t *)place = take_words(cursor, key);
		break;
	case SETTING_MAC:
		take_mac(cursor, place);
		break;
	default:
		take_address(cursor, key, place);
	}
}

static const char *read_section(struct settings *settings)
{
	struct words names = { 0 };
	const char *section;

	for (const struct setting *key = settings->keys; key->name; key++)
		words_add(&names, key->section);
	section = names.list[cursor_choose(&settings->cursor, "section", &names)];
	cursor_expect(&settings->cursor, "]");
	return section;
}

static const struct setting *find(const struct settings *settings, const char *section,
				  const char *name)
{
	const struct setting *key = settings->keys;

	while (key->name &&
	       ((section && strcmp(key->section, section) != 0) || strcmp(key->name, name) != 0))
		key++;
	return key->name ? key : NULL;
}

static const struct setting *read_key(struct settings *settings, const char *section)
{
	struct cursor *cursor = &settings->cursor;
	struct word name = cursor_word(cursor, "-");
	const struct setting *key;
	struct words names = { 0 };

	for (char *dash = name.chars; (dash = strchr(dash, '-'));)
		*dash = '_';
	key = find(settings, section, name.chars);
	if (!key && (key = find(settings, NULL, name.chars)))
		cursor_fail(cursor, name.at, "%s belongs under [%s]", key->name, key->section);
	for (const struct setting *each = settings->keys; each->name; each++)
		if (!strcmp(each->section, section))
			words_add(&names, each->name);
	if (!key)
		cursor_fail_unknown(cursor, &name, "key", &names);
	if (settings->lines[key - settings->keys])
		cursor_fail(cursor, name.at, "%s was already given in line %zu", key->name,
			    settings->lines[key - settings->keys]);
	settings->lines[key - settings->keys] = cursor->line;
	if (!cursor_take(cursor, ":"))
		cursor_expect(cursor, "=");
	return key;
}

static void read_lines(struct settings *settings, void *values)
{
	struct cursor *cursor = &settings->cursor;
	const char *section = settings->keys->section;

	while (cursor_next_line(cursor)) {
		if (cursor_take(cursor, "[")) {
			section = read_section(settings);
		} else if (!at_comment(cursor)) {
			const struct setting *key = read_key(settings, section);

			take_value(cursor, key, (char *)values + key->offset);
		}
		if (!at_comment(cursor))
			cursor_expect_end(cursor);
	}
}

int settings_read(const struct source *source, const struct setting *keys, void *values,
		  void (*check)(struct settings *settings, void *values), struct error *error)
{
	jmp_buf on_error;
	struct settings settings = { { source, 0, "", error, &on_error }, keys };

	if (setjmp(on_error))
		return -EINVAL;
	read_lines(&settings, values);
	check(&settings, values);
	return 0;
}

void settings_free(const struct setting *keys, void *values)
{
	for (; keys->name; keys++) {
		void *place = (char *)values + keys->offset;

		if (keys->kind == SETTING_TEXT || keys->kind == SETTING_COMMAND)
			free(*(char **)place);
		else if (keys->kind == SETTING_BYTES)
			text_free(place);
	}
}

bool settings_has(const struct settings *settings, const char *section, const char *name)
{
	return settings->lines[find(settings, section, name) - settings->keys];
}

void settings_require(struct settings *settings, const char *section, const char *name)
{
	if (!settings_has(settings, section, name))
		settings_fail(settings, section, name, "[%s] lacks the key '%s'", section, name);
}

void settings_fail(struct settings *settings, const char *section, const char *name,
		   const char *format, ...)
{
	struct cursor *cursor = &settings->cursor;
	size_t line = settings->lines[find(settings, section, name) - settings->keys];
	char message[256];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	/* A missing key is pointed to at another of its section, or else at the file's end. */
	for (const struct setting *key = settings->keys; !line && key->name; key++)
		if (!strcmp(key->section, section))
			line = settings->lines[key - settings->keys];
	cursor->line = line ? line : cursor->source->line_count;
	cursor->at = cursor->line ? cursor->source->lines[cursor->line - 1] : "";
	cursor_fail(cursor, cursor_here(cursor), "%s", message);
}
