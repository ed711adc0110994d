// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/report.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "cli/message.h"
#include "cli/output.h"
#include "reports/bundle.h"
#include "reports/document.h"
#include "reports/must_pass.h"
#include "reports/outputs.h"
#include "reports/records.h"
#include "reports/terminal.h"

struct join {
	json_t *parts;
	json_t *results, *origins; /* by scenario id: its result or null, and its directory */
};

/* @operand is the directory or its results.json. The caller frees the result. */
static char *directory_of(const char *operand)
{
	char *copy = alloc_string(operand), *directory;
	struct stat status;

	if (stat(operand, &status) || S_ISDIR(status.st_mode))
		return copy;
	directory = alloc_string(dirname(copy));
	free(copy);
	return directory;
}

static enum exit_status add_run(struct join *join, const char *operand, const char *directory)
{
	json_t *results = join->results, *origins = join->origins, *whole, *part, *not_run, *entry;
	enum exit_status status = EXIT_FINE;
	struct error error;

	if (own_files_inspect(directory, OUTDIR_REPORTS, &error) ||
	    document_read(operand, &part, &error))
		return print_error(EXIT_USAGE, "%s", error.message);
	json_array_append_new(join->parts, part);
	whole = json_array_get(join->parts, 0);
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
		char *directory = directory_of(options->operands[i]);
		char *part = realpath(directory, NULL);

		found |= part && !strcmp(part, out);
		free(part);
		free(directory);
	}
	free(out);
	return found;
}

static enum exit_status read_runs(struct join *join, const struct options *options)
{
	enum exit_status status = EXIT_FINE;

	for (size_t i = 0; i < options->operand_count && !status; i++) {
		char *directory = directory_of(options->operands[i]);

		status = add_run(join, options->operands[i], directory);
		free(directory);
	}
	if (status)
		outdir_discard(options->out, OUTDIR_RUN);
	return status;
}

static enum exit_status join_runs(const struct options *options, json_t **whole)
{
	struct join join = { json_array(), json_object(), json_object() };
	enum exit_status status = EXIT_FINE;
	struct error error;

	if (out_is_an_operand(options))
		status = print_error(EXIT_USAGE,
				     "--out names one of the runs; name a new directory");
	status = status ? status : read_runs(&join, options);
	status = status ? status : output_claim(options, OUTDIR_RUN, join.origins);
	status = status ? status : output_clear(options, false);
	*whole = json_copy(json_array_get(join.parts, 0));
	if (!status && collect_results(*whole, join.results, join.origins, options->out, &error))
		status = print_error(EXIT_SETUP, "%s", error.message);
	if (!status)
		must_pass_join(*whole, join.parts);
	if (!status && outputs_write(*whole, options->out, ARRAY_SIZE(outputs), &error))
		status = print_error(EXIT_SETUP, "%s", error.message);
	json_decref(join.parts);
	json_decref(join.results);
	json_decref(join.origins);
	return status;
}

static enum exit_status rewrite_reports(const struct options *options, json_t **document)
{
	enum exit_status status;
	struct error error;

	if (document_read(options->operands[0], document, &error))
		return print_error(EXIT_USAGE, "%s", error.message);
	status = output_claim(options, OUTDIR_REPORTS, NULL);
	if (status)
		return status;
	if (bundle_is_sealed(options->out)) {
		print_notice("%s is a bundle, so its files keep their hashes; give --out for new "
			     "reports",
			     options->out);
		if (bundle_restore_reports(*document, options->out, &error))
			return print_error(error.code == -EEXIST ? EXIT_USAGE : EXIT_SETUP, "%s",
					   error.message);
	} else if (outputs_write(*document, options->out, ARRAY_SIZE(outputs), &error)) {
		return print_error(EXIT_SETUP, "%s", error.message);
	}
	return EXIT_FINE;
}

enum exit_status command_report(const struct options *options)
{
	struct options resolved = *options;
	json_t *document = NULL;
	enum exit_status status;

	if (!options->operand_count || (options->operand_count > 1 && !options->out_given))
		return print_error(EXIT_USAGE, "name a run's directory, or several and --out");
	resolved.out = options->out_given ? options->out : options->operands[0];
	status = (options->out_given ? join_runs : rewrite_reports)(&resolved, &document);
	if (!status) {
		terminal_show_summary(document, resolved.out);
		printf("Report:  %s/report.html\n", resolved.out);
	}
	json_decref(document);
	return status;
}
