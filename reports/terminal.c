// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A line for each result as it comes, then the details of those that need a look, then totals. */
#include "reports/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/streams.h"
#include "reports/details.h"
#include "reports/document.h"
#include "reports/must_pass.h"

void terminal_show(struct text *text)
{
	fputs(text_str(text), stdout);
	fflush(stdout);
	text_free(text);
}

static void show_verdict(const json_t *entry)
{
	static const int colours[VERDICT_COUNT] = { 32, 33, 31, 31, 36, 35 };
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));
	bool coloured = isatty(STDOUT_FILENO) && !getenv("NO_COLOR") &&
			(verdict == VERDICT_PASS || !flag_at(entry, "expected"));
	struct text word = { 0 };

	if (!coloured) {
		printf("%-5s", verdict_name(verdict));
		return;
	}
	text_add(&word, "\033[%dm%-5s\033[0m", colours[verdict], verdict_name(verdict));
	streams_write_raw(word.chars, word.len);
	text_free(&word);
}

void terminal_show_result(const json_t *entry, size_t finished, size_t count)
{
	json_t *rules = json_object_get(entry, "rules"), *notes = json_object_get(entry, "notes"),
	       *value;
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));
	struct text line = { 0 };
	const char *name;

	printf("[%*zu/%zu] ", snprintf(NULL, 0, "%zu", count), finished, count);
	show_verdict(entry);
	text_add(&line, " %s", text_at(entry, "id"));
	for (size_t i = 0; i < json_array_size(rules); i++)
		text_add(&line, "%s%s", i ? " " : ": ", text_in(rules, i));
	json_object_foreach(notes, name, value)
		text_add(&line, " %s=%s", name, text_at(notes, name));
	if (verdict == VERDICT_SKIP)
		text_add(&line, ": %s", text_at(entry, "message"));
	if (json_object_get(entry, "expected") && flag_at(entry, "fails_run"))
		text_add(&line, " (NOT AS EXPECTED)");
	else if (flag_at(entry, "new"))
		text_add(&line, " (new)");
	else if (verdict != VERDICT_PASS && flag_at(entry, "expected"))
		text_add(&line, " (expected)");
	text_add(&line, "%s\n", json_object_get(entry, "waived") ? " (waived)" : "");
	terminal_show(&line);
}

void terminal_show_totals(const json_t *document)
{
	struct text text = { 0 };
	const json_t *list;

	if (*text_at(document, "baseline"))
		text_add(&text, "Baseline: %s\n", text_at(document, "baseline"));
	document_summarise(&text, document);
	text_add(&text, "\n");
	FOR_EACH_ITEM(list, json_object_get(document, "must_pass"))
		must_pass_explain(&text, list);
	terminal_show(&text);
}

void terminal_show_summary(const json_t *document, const char *directory)
{
	char *prefix = text_format("%s/", directory);
	struct text text = { 0 };
	const json_t *entry;

	FOR_EACH_ITEM(entry, json_object_get(document, "results")) {
		if (!entry_needs_a_look(entry))
			continue;
		printf("\n");
		show_verdict(entry);
		text_add(&text, " %s  %s\n", text_at(entry, "id"), text_at(entry, "title"));
		entry_explain(&text, document, entry, directory, prefix);
		terminal_show(&text);
	}
	printf("\n");
	terminal_show_totals(document);
	if (*text_at(document, "adopt"))
		text_add(&text, "New scenarios do not fail the run. To adopt them:\n  %s\n",
			 text_at(document, "adopt"));
	terminal_show(&text);
	free(prefix);
}
