// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/outputs.h"

#include <stdlib.h>

#include "reports/document.h"
#include "reports/files.h"
#include "reports/html.h"
#include "reports/junit.h"
#include "reports/ktap.h"
#include "reports/records.h"

static void print_json(struct text *out, const json_t *document, const char *directory)
{
	json_print(out, document, true);
	text_add(out, "\n");
}

static json_t *read_detail(const void *directory, const json_t *entry)
{
	const struct record_place place = { directory, text_at(entry, "id") };
	char *log = record_name(&place, FILE_LOG);
	json_t *record = record_read(&place), *detail = json_object();

	json_put(detail, "ladder", json_incref(json_object_get(record, "ladder")));
	json_put(detail, "text", json_incref(json_object_get(record, "text")));
	json_put(detail, "log", html_read_text(directory, log));
	json_decref(record);
	free(log);
	return detail;
}

static void print_html(struct text *out, const json_t *document, const char *directory)
{
	struct text summary = { 0 };

	document_summarise(&summary, document);
	html_print(out,
		   &(struct page){ "run", text_str(&summary), document, read_detail, directory });
	text_free(&summary);
}

const struct output outputs[] = {
	{ "results.json", print_json },
	{ "junit.xml", junit_print },
	{ "results.ktap", ktap_print },
	{ HTML_NAME, print_html },
};

int outputs_write(const json_t *document, const char *directory, size_t count, struct error *error)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct text text = { 0 };

		outputs[i].print(&text, document, directory);
		err = write_into(directory, outputs[i].name, &text, error);
		text_free(&text);
	}
	return err;
}
