/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A growing string. A zeroed struct is an empty one. */

#include <stdarg.h>
#include <string.h>

#include "base/base.h"

struct text {
	char *chars;
	size_t len;
	size_t room;
};

void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vadd(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
void text_add_raw(struct text *text, const void *bytes, size_t len);

/* Many times as fast as "%s" and "%u". */
static inline void text_add_string(struct text *text, const char *chars)
{
	text_add_raw(text, chars, strlen(chars));
}

void text_add_number(struct text *text, uint64_t number);

void text_add_hex(struct text *text, const uint8_t *bytes, size_t len);

/* The reverse. Returns false, having added a part, unless @hex is pairs of lower-case digits. */
bool text_add_unhexed(struct text *text, const char *hex);

/* Bytes as a scenario would write them: "quoted" if printable, else x"hex". Long ones are cut. */
void text_add_bytes(struct text *text, const uint8_t *bytes, size_t len);

/* Untrusted characters, with all but printable ASCII and newlines turned into '?'. */
void text_add_printable(struct text *text, const char *chars, size_t len);

/* Adds @chars as valid UTF-8: each byte that belongs to no character is written as \xNN. */
void text_add_utf8(struct text *text, const char *chars, size_t len);

/*
 * The same, and a character that could steer a terminal or reorder a line is written as \uNNNN.
 * Tabs and line ends stay. Different texts thus look different, and JSON stays JSON.
 */
void text_add_visible(struct text *text, const char *chars, size_t len);

/* The length of @text without a last character, or CRLF, that has only begun. */
size_t text_whole_characters(const struct text *text);

/* Where the last @count lines start, and those lines made printable, without the final newline. */
size_t text_last_lines(const struct text *text, size_t count);
void text_add_last_lines(struct text *text, const struct text *from, size_t count);

/* Adds a blank and a word to a shell command, quoted if it needs to be. */
void shell_add_word(struct text *command, const char *word);

void text_drop_front(struct text *text, size_t len);
const char *text_str(const struct text *text);

/* Hands the string to the caller, who frees it, and leaves @text empty. */
char *text_take(struct text *text);
void text_free(struct text *text);

/* A new string that the caller frees. */
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
