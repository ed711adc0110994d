/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* An INI file whose keys are rows of a table. */

#include "syntax/cursor.h"

#define SETTINGS_MAX_KEYS 64

enum setting_kind {
	SETTING_TEXT,	 /* char * */
	SETTING_COMMAND, /* char *: the rest of the line, comment signs and all */
	SETTING_BYTES,	 /* struct text: "text" or x"hex" */
	SETTING_NUMBER,	 /* int64_t, as are the next four */
	SETTING_PERCENT, /* written as a factor */
	SETTING_VERSION, /* must be `least` */
	SETTING_CHOICE,	 /* the word's index */
	SETTING_SET,	 /* BIT() of each word's index */
	SETTING_IPV4,	 /* struct ip_addr of one host, as are the next two */
	SETTING_IPV6,
	SETTING_GID,
	SETTING_MAC, /* six bytes */
};

/* A table of these ends with a null name. */
struct setting {
	const char *section, *name;
	enum setting_kind kind;
	size_t offset;
	int64_t least, most;
	const struct words *words;
};

struct settings {
	struct cursor cursor;
	const struct setting *keys;
	size_t lines[SETTINGS_MAX_KEYS]; /* 0 for a key that is not given */
};

/* Fills in @values, and then has @check look at the whole. It stops at the first mistake. */
int settings_read(const struct source *source, const struct setting *keys, void *values,
		  void (*check)(struct settings *settings, void *values), struct error *error);
void settings_free(const struct setting *keys, void *values);

/* For @check. */
bool settings_has(const struct settings *settings, const char *section, const char *name);
void settings_require(struct settings *settings, const char *section, const char *name);
_Noreturn void settings_fail(struct settings *settings, const char *section, const char *name,
			     const char *format, ...) PRINTF_LIKE(4, 5);
