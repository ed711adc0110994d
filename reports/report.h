/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A run's results as they come, and the document that they make. Every writer reads that. */

#include "reports/expectations.h"
#include "reports/must_pass.h"

#define RESULTS_FORMAT 1
#define RESULTS_MAX_SIZE ((size_t)256 << 20)

struct report {
	const char *directory;
	json_t *head; /* what is being tested, and how: the document less its results */
	const struct expectations *expectations; /* may be null */
	const struct must_pass *lists;
	size_t list_count;

	struct scenario *const *scenarios;
	struct result *results; /* in the scenarios' order; one without a scenario has not run */
	json_t **entries;	/* the same, as the document has them */
	size_t count, finished;
	bool on_demand; /* so a scenario that has not run was not meant to */
};

/* report.c */
void report_begin(struct report *report, struct scenario *const *scenarios, size_t count);

/* Whether the result makes the run exit with 1. */
bool report_objects_to(const struct report *report, const struct result *result);

/* Takes over @result, in place of any earlier one. Returns its entry. */
const json_t *report_add(struct report *report, size_t index, struct result *result);
json_t *report_document(const struct report *report);

/* Frees the head too. */
void report_free(struct report *report);

/* json.c. The first leaves out what depends on the gate; the second reads that back. */
json_t *result_to_json(const struct result *result);
bool result_from_json(struct result *result, const struct scenario *scenario, const json_t *json);

/* document.c. @path is a run's directory or its results.json. Null, as from json_read(). */
json_t *document_read(const char *path, struct text *why);

/* Sets the keys that follow from the results. Takes over both arrays. */
void document_complete(json_t *document, json_t *results, json_t *not_run);

/* The first key by which two runs have tested something else or in another way, or null. */
const char *document_mismatch(const json_t *one, const json_t *other);

/* What was tested, as an object of strings. */
json_t *document_facts(const json_t *document);
void document_summarise(struct text *out, const json_t *document);

/* details.c */
bool entry_needs_a_look(const json_t *entry);

/* Why a result is what it is. Its files are in @directory, and named behind @prefix. */
void entry_explain(struct text *out, const json_t *document, const json_t *entry,
		   const char *directory, const char *prefix);

/* outputs.c. The files beside the scenarios' own; the first is results.json. */
extern const struct output {
	const char *name;
	void (*print)(struct text *out, const json_t *document, const char *directory);
} outputs[4];

/* Writes the first @count of them. Returns 0, or a negative errno with the reason in @why. */
int outputs_write(const json_t *document, const char *directory, size_t count, struct text *why);
void outputs_remove(const char *directory);
void junit_print(struct text *out, const json_t *document, const char *directory);
void ktap_print(struct text *out, const json_t *document, const char *directory);

/* terminal.c. Prints untrusted text, less any control characters but newlines, and frees it. */
void terminal_show(struct text *text);
void terminal_show_result(const json_t *entry, size_t finished, size_t count);
void terminal_show_summary(const json_t *document, const char *directory);
void terminal_show_totals(const json_t *document);
