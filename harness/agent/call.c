// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "call.h"

#include <string.h>

#define KEY(name, ...) #name,
#define TAKES(...) ((const char *const[]){ __VA_ARGS__ NULL })
#define ROW(name, command, subject, needs, takes, ...) { #command, takes },

static const struct {
	const char *command;
	const char *const *keys;
} rows[] = {
#define RDMACM_CALL ROW
#define LIBIBCM_CALL ROW
#include "calls.def"
};

/* The bit of the key's first pair, or 0. */
static uint64_t bit_of(const struct line *line, const char *key)
{
	for (size_t i = 0; i < line->pair_count; i++)
		if (!strcmp(line->chars + line->pairs[i].key, key))
			return (uint64_t)1 << i;
	return 0;
}

bool argument_is_given(const struct arguments *arguments, const char *key)
{
	return bit_of(arguments->line, key);
}

const char *argument_text(struct arguments *arguments, const char *key)
{
	arguments->read |= bit_of(arguments->line, key);
	return line_value(arguments->line, key);
}

int64_t argument_number(struct arguments *arguments, const char *key)
{
	arguments->read |= bit_of(arguments->line, key);
	return line_number(arguments->line, key, 0);
}

int argument_bytes(struct arguments *arguments, const char *key, uint8_t bytes[LINE_MAX_DATA])
{
	arguments->read |= bit_of(arguments->line, key);
	return line_bytes(arguments->line, key, bytes);
}

const char *arguments_find_ignored(const struct arguments *arguments)
{
	for (size_t i = 0; i < sizeof(rows) / sizeof(rows[0]); i++) {
		if (strcmp(rows[i].command, line_command(arguments->line)) != 0)
			continue;
		for (const char *const *key = rows[i].keys; *key; key++)
			if (bit_of(arguments->line, *key) & ~arguments->read)
				return *key;
	}
	return NULL;
}
