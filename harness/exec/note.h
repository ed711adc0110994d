/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The value of a note: words with commas between. docs/scenarios.md describes them. */

#include "script/value.h"

/* A word has letters, digits and these. Any other byte is written as %XX. */
#define NOTE_SIGNS "_-+.:"
#define NOTE_MAX_SIZE 65536

/* Different bytes give different words. */
void note_print_word(struct text *out, const struct value *value);

/* Adds @word to @list, unless that ends with it. */
void note_append(struct text *list, const char *word);

/*
 * What release 0.1.0 kept of the note @value, which depends on whether its words are @of_bytes.
 * Its tapes and its expectations have that. The caller frees it.
 */
char *note_shorten(const char *value, bool of_bytes);

/* Whether note_shorten() may also give @value for another note. */
bool note_may_be_short(const char *value);
