// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "line.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Ends the word at @word and returns the start of the next. */
static char *cut_word(char *word)
{
	char *end = word + strcspn(word, " ");
	char *next = end + strspn(end, " ");

	*end = '\0';
	return next;
}

int line_parse(struct line *line, const char *chars)
{
	size_t len = strcspn(chars, "\r\n");
	char *word;

	line->pair_count = 0;
	line->chars[0] = '\0';
	if (len >= LINE_MAX_SIZE)
		return -EMSGSIZE;
	memcpy(line->chars, chars, len);
	line->chars[len] = '\0';

	for (word = cut_word(line->chars); *word; line->pair_count++) {
		char *equals = word + strcspn(word, "= ");

		if (*equals != '=' || equals == word)
			return -EINVAL;
		if (line->pair_count == LINE_MAX_PAIRS)
			return -EMSGSIZE;
		*equals = '\0';
		line->pairs[line->pair_count].key = word - line->chars;
		line->pairs[line->pair_count].value = equals + 1 - line->chars;
		word = strcmp(word, "text") ? cut_word(equals + 1) : line->chars + len;
	}
	return line->chars[0] ? 0 : -EINVAL;
}

const char *line_command(const struct line *line)
{
	return line->chars;
}

const char *line_value(const struct line *line, const char *key)
{
	for (size_t i = 0; i < line->pair_count; i++)
		if (!strcmp(line->chars + line->pairs[i].key, key))
			return line->chars + line->pairs[i].value;
	return NULL;
}

int64_t line_number(const struct line *line, const char *key, int64_t otherwise)
{
	const char *value = line_value(line, key);
	uint64_t number;
	char *end;

	if (!value || !*value)
		return otherwise;
	errno = 0;
	number = strtoull(value, &end, strncmp(value, "0x", 2) ? 10 : 16);
	return *end || errno ? otherwise : (int64_t)number;
}

int line_bytes(const struct line *line, const char *key, uint8_t bytes[LINE_MAX_DATA])
{
	const char *hex = line_value(line, key);
	size_t digits = hex ? strlen(hex) : 0;

	if (!digits)
		return 0;
	if (digits % 2 || digits / 2 > LINE_MAX_DATA ||
	    strspn(hex, "0123456789abcdefABCDEF") != digits)
		return -EINVAL;
	for (size_t i = 0; i < digits / 2; i++) {
		char pair[] = { hex[2 * i], hex[2 * i + 1], '\0' };

		bytes[i] = strtoul(pair, NULL, 16);
	}
	return (int)(digits / 2);
}

const char *agent_ibcm_event_name(unsigned int event)
{
	static const char *const names[AGENT_IBCM_EVENTS] = {
		"req_error",	     "req_received",	  "rep_error",	  "rep_received",
		"rtu_received",	     "user_established",  "dreq_error",	  "dreq_received",
		"drep_received",     "timewait_exit",	  "mra_received", "rej_received",
		"lap_error",	     "lap_received",	  "apr_received", "sidr_req_error",
		"sidr_req_received", "sidr_rep_received",
	};

	return event < AGENT_IBCM_EVENTS ? names[event] : "unknown";
}
