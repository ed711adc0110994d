// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "cli/message.h"
#include "reports/bundle.h"
#include "reports/document.h"
#include "reports/outputs.h"
#include "reports/records.h"
#include "reports/terminal.h"

/* Adds one run to @results, and its directory to @origins. Both are keyed by scenario id. */
static enum exit_status add_run(json_t *results, json_t *origins, const json_t *whole,
				const char *directory)
{
	enum exit_status status = EXIT_FINE;
	json_t *part, *not_run, *entry;
	struct error error;

	if (document_read(directory, &part, &error))
		return print_error(EXIT_USAGE, "%s", error.message);
	not_run = json_object_get(part, "not_run");
	if (document_mismatch(whole, part))
		status = print_error(EXIT_USAGE,
				     "%s is not a part of the same run: its '%s' differs",
				     directory, document_mismatch(whole, part));
	for (size_t i = 0; i < json_array_size(not_run); i++)
		json_member(results, text_in(not_run, i), json_null);
	FOR_EACH_ITEM(entry, json_object_get(part, "results")) {
		const char *id = text_at(entry, "id");

		if (!status && json_object_get(origins, id))
			status = print_error(EXIT_USAGE, "%s is in both %s and %s", id,
					     text_at(origins, id), directory);
		json_object_set(results, id, entry);
		json_put(origins, id, json_string_nocheck(directory));
	}
	json_decref(part);
	return status;
}

static int compare_strings(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static int collect_results(json_t *whole, json_t *results, const json_t *origins, const char *out,
			   struct error *error)
{
	json_t *finished = json_array(), *not_run = json_array(), *entry;
	const char **ids = NULL, *id;
	size_t count = 0;
	int err = 0;

	json_object_foreach(results, id, entry)
		*ARRAY_PUSH(ids, count) = id;
	if (count)
		qsort(ids, count, sizeof(*ids), compare_strings);
	for (size_t i = 0; i < count && !err; i++) {
		if (!json_object_get(origins, ids[i])) {
			json_array_append_new(not_run, json_string(ids[i]));
			continue;
		}
		json_array_append(finished, json_object_get(results, ids[i]));
		err = record_copy(&(struct record_place){ out, ids[i] },
				  &(struct record_place){ text_at(origins, ids[i]), ids[i] },
				  error);
	}
	json_object_del(whole, "bundle");
	document_complete(whole, finished, not_run);
	free(ids);
	return err;
}

static bool out_is_an_operand(const struct options *options)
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

static enum exit_status join_runs(json_t *whole, const struct options *options)
{
	enum exit_status status = EXIT_FINE;
	json_t *results, *origins;
	struct error error;

	if (out_is_an_operand(options))
		return print_error(EXIT_USAGE, "--out names one of the runs; name a new directory");
	if (bundle_check_replaceable(options->out, false, &error))
		return print_error(EXIT_USAGE, "%s", error.message);
	results = json_object();
	origins = json_object();
	for (size_t i = 0; i < options->operand_count && !status; i++)
		status = add_run(results, origins, whole, options->operands[i]);
	if (!status) {
		outputs_remove(options->out);
		if (collect_results(whole, results, origins, options->out, &error))
			status = print_error(EXIT_SETUP, "%s", error.message);
	}
	json_decref(results);
	json_decref(origins);
	return status;
}

enum exit_status command_report(const struct options *options)
{
	enum exit_status status = EXIT_FINE;
	struct error error;
	const char *out;
	json_t *document;

	if (!options->operand_count || (options->operand_count > 1 && !options->out_given))
		return print_error(EXIT_USAGE, "name a run's directory, or several and --out");
	out = options->out_given ? options->out : options->operands[0];
	if (document_read(options->operands[0], &document, &error))
		return print_error(EXIT_USAGE, "%s", error.message);
	if (options->out_given)
		status = join_runs(document, options);
	else if (bundle_check_replaceable(out, true, &error))
		status = print_error(EXIT_USAGE, "%s", error.message);
	if (!status && outputs_write(document, out, ARRAY_SIZE(outputs), &error))
		status = print_error(EXIT_SETUP, "%s", error.message);
	if (!status) {
		terminal_show_totals(document);
		printf("Report:  %s/report.html\n", out);
	}
	json_decref(document);
	return status;
}
