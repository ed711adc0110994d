// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "call.h"

#include <stdio.h>
#include <string.h>

#define KEY(name, ...) #name,
#define TAKES(...) ((const char *const[]){ __VA_ARGS__ NULL })
#define GIVES TAKES
#define ROW(name, command, subject, needs, takes, gives, ...) { #command, takes, gives },

static const struct row {
	const char *command;
	const char *const *arguments, *const *results;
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

int64_t argument_number_or(struct arguments *arguments, const char *key, int64_t otherwise)
{
	arguments->read |= bit_of(arguments->line, key);
	return line_number(arguments->line, key, otherwise);
}

int64_t argument_number(struct arguments *arguments, const char *key)
{
	return argument_number_or(arguments, key, 0);
}

int argument_bytes(struct arguments *arguments, const char *key, uint8_t bytes[LINE_MAX_DATA])
{
	arguments->read |= bit_of(arguments->line, key);
	return line_bytes(arguments->line, key, bytes);
}

static bool lists(const char *const *keys, const char *name, size_t len)
{
	while (*keys && (strlen(*keys) != len || strncmp(*keys, name, len) != 0))
		keys++;
	return *keys;
}

void call_check(const struct arguments *arguments, const char *answer, char note[CALL_NOTE_SIZE])
{
	const struct row *row = rows, *end = rows + sizeof(rows) / sizeof(rows[0]);

	*note = '\0';
	while (row < end && strcmp(row->command, line_command(arguments->line)) != 0)
		row++;
	if (row == end)
		return;
	for (const char *const *key = row->arguments; *key; key++)
		if (bit_of(arguments->line, *key) & ~arguments->read)
			snprintf(note, CALL_NOTE_SIZE, " ignored=%s", *key);
	while ((answer = strchr(answer, ' '))) {
		size_t len = strcspn(++answer, "= ");

		if (!lists(row->results, answer, len))
			snprintf(note, CALL_NOTE_SIZE, " undeclared=%.*s", (int)len, answer);
	}
}
