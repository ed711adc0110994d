// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/log_prefix.h"

#include <pthread.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* A word that ends with a colon is the name of a program or a driver, and ends the prefix. */
#define WORDS "([^ ]*[^ :] +)*"
#define PRINTK_TIME "\\[ *[0-9]+\\.[0-9]+]"

/* Extended regular expressions. A line may have any number of these, in any order. */
static const char *const prefixes[] = {
	"<[0-7]>",			   /* dmesg -r; higher numbers are not the kernel's */
	"kern *:[a-z]+ *: ",		   /* dmesg -x */
	"[0-7],[0-9]+,[0-9]+[^ ;]*;",	   /* /dev/kmsg, and the extended netconsole */
	"[0-9]+\\.[0-9]+\\.[^ ,;]+,",	   /* netconsole's kernel release */
	"\\[[^]:]*[0-9][.:][0-9][^]]*] ?", /* any time in brackets */
	"\\[ *[TC][0-9]+] ?",		   /* a caller id */
	"([A-Z][a-z]{2} +[0-9]+ |[0-9-]{10}[ T])[0-9]{2}:[-+0-9:.,Z]+ ", /* a date and a time */
	WORDS "kernel(: ?| - - - +)", /* the journal and syslog */
	/* A console server or a prompt has written first. */
	WORDS "(login: )?" PRINTK_TIME "(\\[[^]]*])* ?",
};

static regex_t any_prefixes;

static void compile(void)
{
	struct text all = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		text_add(&all, "%s%s", i ? "|" : "^ ?(", prefixes[i]);
	text_add(&all, ")*");
	if (regcomp(&any_prefixes, text_str(&all), REG_EXTENDED))
		abort();
	text_free(&all);
}

static const char *skip_prefixes(const char *line)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	regmatch_t match;

	pthread_once(&once, compile);
	return regexec(&any_prefixes, line, 1, &match, 0) ? line : line + match.rm_eo;
}

void log_add_colourless(struct text *out, const char *line)
{
	for (const char *code; (code = strstr(line, "?["));) {
		const char *end = code + 2 + strspn(code + 2, "0123456789;:");
		bool is_colour = *end == 'm' || *end == 'K';

		text_add_raw(out, line, (is_colour ? code : end) - line);
		line = end + is_colour;
	}
	text_add(out, "%s", line);
}

/* The value in `KEY=value` or `"KEY":"value"`, or null. A line of JSON may have many keys. */
static const char *find_field(const char *line, const char *key, bool is_json)
{
	size_t len = strlen(key);

	if (!is_json)
		return !strncmp(line, key, len) && line[len] == '=' ? line + len + 1 : NULL;
	for (const char *at = strstr(line, key); at; at = strstr(at + 1, key))
		if (at[-1] == '"' && at[len] == '"')
			return at + len + strspn(at + len, "\" :");
	return NULL;
}

struct journal_fields log_add_message(struct text *message, const char *line)
{
	const char *start = line + strspn(line, " \t");
	bool is_json = *start == '{' || *start == '"';
	const char *transport = find_field(start, "_TRANSPORT", is_json);
	const char *field = find_field(start, "MESSAGE", is_json);
	const char *rest = skip_prefixes(field ? field : line);

	if (field || !is_json)
		text_add_raw(message, rest, strcspn(rest, is_json ? "\"" : ""));
	return (struct journal_fields){
		.starts_entry = !*line || *line == '{' || strstr(line, " [s="),
		.has_message = field,
		.from_program = transport && strncmp(transport, "kernel", strlen("kernel")) != 0,
	};
}
