// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/note.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"

#define EMPTY "-"

/* The limits of release 0.1.0. */
#define SHORT_WORD 32
#define SHORT_LIST 90

void note_print_word(struct text *out, const struct value *value)
{
	size_t len = value->len;

	if (value->kind != VALUE_BYTES) {
		value_print(out, value);
		return;
	}
	while (value->padded && len && !value->bytes[len - 1])
		len--;
	for (size_t i = 0; i < len; i++) {
		uint8_t byte = value->bytes[i];
		bool plain = isalnum(byte) ||
			     (byte && strchr(NOTE_SIGNS, byte) && (len > 1 || byte != *EMPTY));

		text_add(out, plain ? "%c" : "%%%02x", byte);
	}
	text_add(out, "%s", len ? "" : EMPTY);
}

void note_append(struct text *list, const char *word)
{
	const char *comma = memrchr(text_str(list), ',', list->len);

	if (strcmp(comma ? comma + 1 : text_str(list), word) != 0)
		text_add(list, "%s%s", list->len ? "," : "", word);
}

static void shorten_bytes(struct text *out, const char *word)
{
	if (!strcmp(word, "%2d"))
		word = EMPTY;
	for (; *word && out->len < SHORT_WORD; word += strnlen(word, *word == '%' ? 3 : 1))
		text_add_raw(out, *word == '%' ? "_" : word, 1);
}

/* An outcome lost each name that did not fit. */
static void shorten_names(struct text *out, char *word)
{
	for (const char *name; (name = strsep(&word, "+"));)
		if (out->len + strlen(name) < SHORT_LIST)
			text_add(out, "%s%s", out->len ? "+" : "", name);
}

char *note_shorten(const char *value, bool of_bytes)
{
	char *copy = alloc_string(value), *rest = copy;
	struct text list = { 0 };

	for (char *word; (word = strsep(&rest, ","));) {
		struct text kept = { 0 };

		if (of_bytes)
			shorten_bytes(&kept, word);
		else
			shorten_names(&kept, word);
		if (!list.len || list.len + 1 + kept.len <= SHORT_LIST)
			note_append(&list, text_str(&kept));
		text_free(&kept);
	}
	free(copy);
	return text_take(&list);
}

bool note_may_be_short(const char *value)
{
	return strlen(value) >= SHORT_WORD || strpbrk(value, "_%" EMPTY);
}
