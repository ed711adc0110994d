// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The commands that work on what runs have left: diff, report and verify. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "cli/cli.h"
#include "reports/bundle.h"
#include "reports/diff.h"
#include "reports/document.h"
#include "reports/files.h"
#include "reports/must_pass_read.h"
#include "reports/outputs.h"
#include "reports/records.h"
#include "reports/terminal.h"

/* Null after a complaint. */
static json_t *read_run(const char *path)
{
	struct error error;
	json_t *document;

	if (document_read(path, &document, &error))
		complain(0, "%s", error.message);
	return document;
}

int command_diff(const struct options *options)
{
	json_t *before, *after;
	struct text text = { 0 };
	int status = EXIT_USAGE;

	if (options->operand_count != 2)
		return complain(EXIT_USAGE,
				"name two runs, each by its directory or its results.json");
	before = read_run(options->operands[0]);
	after = before ? read_run(options->operands[1]) : NULL;
	if (after)
		status = diff_print(&text, before, after) ? EXIT_FINDINGS : EXIT_FINE;
	terminal_show(&text);
	json_decref(before);
	json_decref(after);
	return status;
}

/* Both objects go by id. */
static int take_part(json_t *results, json_t *origins, const json_t *whole, const char *directory)
{
	json_t *part = read_run(directory), *not_run = json_object_get(part, "not_run"), *entry;
	int status = part ? EXIT_FINE : EXIT_USAGE;

	if (part && document_mismatch(whole, part))
		status = complain(EXIT_USAGE, "%s is not a part of the same run: its '%s' differs",
				  directory, document_mismatch(whole, part));
	for (size_t i = 0; i < json_array_size(not_run); i++)
		json_member(results, text_in(not_run, i), json_null);
	FOR_EACH_ITEM(entry, json_object_get(part, "results")) {
		const char *id = text_at(entry, "id");

		if (!status && json_object_get(origins, id))
			status = complain(EXIT_USAGE, "%s is in both %s and %s", id,
					  text_at(origins, id), directory);
		json_object_set(results, id, entry);
		json_put(origins, id, json_string_nocheck(directory));
	}
	json_decref(part);
	return status;
}

static int by_text(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static void gather(json_t *whole, json_t *results, const json_t *origins, const char *out,
		   struct error *error)
{
	json_t *finished = json_array(), *not_run = json_array(), *entry;
	const char **ids = NULL, *id;
	size_t count = 0;

	json_object_foreach(results, id, entry)
		*ARRAY_PUSH(ids, count) = id;
	if (count)
		qsort(ids, count, sizeof(*ids), by_text);
	for (size_t i = 0; i < count && !error->code; i++) {
		if (!json_object_get(origins, ids[i])) {
			json_array_append_new(not_run, json_string(ids[i]));
			continue;
		}
		json_array_append(finished, json_object_get(results, ids[i]));
		record_copy(&(struct record_place){ out, ids[i] },
			    &(struct record_place){ text_at(origins, ids[i]), ids[i] }, error);
	}
	json_object_del(whole, "bundle");
	document_complete(whole, finished, not_run);
	free(ids);
}

static bool is_among_the_parts(const struct options *options)
{
	char *out = realpath(options->out, NULL);
	bool found = false;

	for (size_t i = 0; out && i < options->operand_count; i++) {
		char *part = realpath(options->operands[i], NULL);

		found |= part && !strcmp(part, out);
		free(part);
	}
	free(out);
	return found;
}

static int join(json_t *whole, const struct options *options, struct error *error)
{
	json_t *results = json_object(), *origins = json_object();
	int status =
		is_among_the_parts(options)
			? complain(EXIT_USAGE, "--out names one of the runs; name a new directory")
			: EXIT_FINE;

	if (!status && check_out_directory(options->out, false, error))
		status = complain(EXIT_USAGE, "%s", error->message);
	for (size_t i = 0; i < options->operand_count && !status; i++)
		status = take_part(results, origins, whole, options->operands[i]);
	if (!status) {
		outputs_remove(options->out);
		gather(whole, results, origins, options->out, error);
	}
	json_decref(results);
	json_decref(origins);
	return status;
}

int command_report(const struct options *options)
{
	struct error error = { 0 };
	const char *out;
	json_t *document;
	int status;

	if (!options->operand_count || (options->operand_count > 1 && !options->out_given))
		return complain(EXIT_USAGE, "name a run's directory, or several and --out");
	out = options->out_given ? options->out : options->operands[0];
	document = read_run(options->operands[0]);
	status = !document	      ? EXIT_USAGE
		 : options->out_given ? join(document, options, &error)
				      : EXIT_FINE;
	if (!status && !options->out_given && check_out_directory(out, true, &error))
		status = complain(EXIT_USAGE, "%s", error.message);
	if (!status && (error.code || outputs_write(document, out, ARRAY_SIZE(outputs), &error)))
		status = complain(EXIT_SETUP, "%s", error.message);
	if (!status) {
		terminal_show_totals(document);
		printf("Report:  %s/report.html\n", out);
	}
	json_decref(document);
	return status;
}

/* By our own copy of the list, whatever the bundle says that it was held against. */
static int demand_list(const struct audit *audit, const char *name)
{
	struct text text = { 0 };
	struct must_pass list;
	struct error error;
	int status = EXIT_USAGE;

	if (!must_pass_open(&list, name, audit->data_directory, &error)) {
		json_t *judged = must_pass_judge(&list, audit->document);

		status = must_pass_is_met(judged) ? EXIT_FINE : EXIT_FINDINGS;
		text_add(&text, "%s: the list %s, which was demanded, is %s.\n",
			 status ? "NOT MET" : "Met", name, text_at(judged, "outcome"));
		terminal_show(&text);
		json_decref(judged);
	} else {
		complain(status, "%s", error.message);
	}
	text_free(&text);
	must_pass_free(&list);
	return status;
}

static int show_audit(struct audit *audit, const struct options *options)
{
	json_t *facts = document_facts(audit->document), *value;
	struct text text = { 0 };
	int status = EXIT_FINE;
	const char *key;

	json_object_foreach(facts, key, value)
		text_add(&text, "%-9s %s\n", key, text_at(facts, key));
	json_decref(facts);
	text_add(&text, "\n%s%s", text_str(&audit->remarks), text_str(&audit->complaints));
	terminal_show(&text);
	if (audit->complaint_count) {
		printf("NOT VERIFIED: %zu problem%s\n", audit->complaint_count,
		       audit->complaint_count == 1 ? "" : "s");
		return EXIT_FINDINGS;
	}
	printf("Verified: %zu files have their hashes, and %zu attempts give the same verdicts "
	       "again.\n",
	       audit->file_count, audit->attempt_count);
	terminal_show_totals(audit->document);
	if (!json_object_get(audit->document, "must_pass"))
		puts("The run was held against no must-pass list.");
	puts("This is no approval by the IBTA or UNH-IOL. Who made the bundle shows only in a "
	     "signature.");
	for (size_t i = 0; i < options->lists.count; i++) {
		int met = demand_list(audit, options->lists.items[i]);

		status = MAX(status, met);
	}
	return status;
}

int command_verify(const struct options *options)
{
	char *data = path_of_data();
	json_t *document =
		options->operand_count == 1 && data ? read_run(options->operands[0]) : NULL;
	struct audit audit = { document ? options->operands[0] : NULL, data, document };
	json_int_t format = integer_at(document, "bundle");
	int status = data ? EXIT_USAGE : EXIT_SETUP;

	if (options->operand_count != 1) {
		complain(status, "name one bundle");
	} else if (document && format != BUNDLE_FORMAT) {
		complain(status,
			 format > BUNDLE_FORMAT
				 ? "%s is a bundle of a later format; use a newer rdmadrill"
				 : "%s is no bundle; 'run --bundle' makes one",
			 audit.directory);
	} else if (document) {
		audit_manifest(&audit);
		audit_verdicts(&audit);
		status = show_audit(&audit, options);
	}
	text_free(&audit.complaints);
	text_free(&audit.remarks);
	json_decref(document);
	free(data);
	return status;
}
