// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/run_baseline.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/run_resume.h"
#include "cli/run_setup.h"
#include "cli/run_workers.h"
#include "cli/targets.h"
#include "os/interrupt.h"
#include "reports/comparison.h"
#include "reports/digest.h"
#include "reports/document.h"
#include "reports/expectations_read.h"
#include "reports/files.h"
#include "reports/outputs.h"

#define DIRECTORY "%s/baseline"

struct baseline {
	struct options options;
	char *directory;
	struct outdir outdir;
	struct lab lab;
	bool has_lab;
	struct run run; /* which borrows the scenarios, and runs them on demand */
	json_t *lines;	/* of the expectations, by scenario id; under the main run's lock */
};

/* One scenario, while it is compared. */
struct rerun {
	struct run *run;
	size_t index;
	struct run_setup setup;
	struct result again;
};

static const struct result *run_baseline(void *owner)
{
	const struct rerun *rerun = owner;
	struct run *other = &rerun->run->baseline->run;
	bool ran;

	pthread_mutex_lock(&other->lock);
	ran = run_one(other, rerun->index, rerun->setup.seed) && !other->output_error.code;
	pthread_mutex_unlock(&other->lock);
	return ran ? &other->report.results[rerun->index] : NULL;
}

static const struct result *run_again(void *owner)
{
	struct rerun *rerun = owner;

	result_free(&rerun->again);
	return run_scenario(rerun->run->selection.scenarios[rerun->index], &rerun->setup,
			    &rerun->again)
		       ? NULL
		       : &rerun->again;
}

static void renew_expectations(struct run *run)
{
	struct text text = { 0 };
	struct error error;

	text_add(&text, "format %d\n", EXPECTATIONS_FORMAT);
	for (size_t i = 0; i < run->selection.count; i++)
		text_add(&text, "%s",
			 text_at(run->baseline->lines, run->selection.scenarios[i]->id));
	expectations_free(&run->expected);
	if (expectations_from_text(&run->expected, "baseline", text.chars, &error))
		run->output_error = error;
	json_put(json_object_get(run->report.head, "expectations"), "sha256",
		 json_string(digest_of_source(&run->expected.source).hex));
	text_free(&text);
}

static void take_output_error(struct run *run)
{
	struct run *other = &run->baseline->run;

	pthread_mutex_lock(&other->lock);
	if (!run->output_error.code)
		run->output_error = other->output_error;
	pthread_mutex_unlock(&other->lock);
}

static int compare(struct run *run, size_t index, const struct run_setup *setup,
		   struct result *result)
{
	/* The further runs leave no files, and count for no coverage. */
	struct rerun rerun = { run,
			       index,
			       { setup->target, setup->seed, .skips_evidence = true,
				 .known_hangs = setup->known_hangs } };
	struct comparison comparison = { run_baseline, run_again, &rerun,
					 run->options->repeat > 1 };
	const char *id = result->scenario->id;
	int err;

	pthread_mutex_lock(&run->lock);
	if (setup->seed != run->options->seed)
		text_add(&comparison.lines, "%s", text_at(run->baseline->lines, id));
	pthread_mutex_unlock(&run->lock);

	err = compare_with_baseline(&comparison, result);
	if (comparison.unsteady)
		print_notice("%s differed from the baseline in one run only, which does not count; "
			     "--repeat looks for a rare failure",
			     id);
	if (comparison.lines.len)
		json_put(result->observations, "baseline", json_text(comparison.lines.chars));

	pthread_mutex_lock(&run->lock);
	json_put(run->baseline->lines, id, json_take_text(&comparison.lines));
	renew_expectations(run);
	take_output_error(run);
	pthread_mutex_unlock(&run->lock);
	result_free(&rerun.again);
	if (err)
		result_free(result);
	return err;
}

static bool is_link(const char *path)
{
	struct stat file;

	return !lstat(path, &file) && S_ISLNK(file.st_mode);
}

static void describe(struct run *run, const char *commit)
{
	struct baseline *baseline = run->baseline;
	json_t *head = run->report.head, *other = json_deep_copy(head), *entry;

	/* Only with the option does the command run that revision. */
	json_put(other, "replay",
		 json_sprintf("%s --baseline %s", text_at(head, "replay"), commit));
	json_put(other, "revision", json_text(commit));
	json_put(other, "repeat", json_integer(1));
	baseline->run.report = (struct report){ baseline->directory, other, .on_demand = true };
	report_begin(&baseline->run.report, run->selection.scenarios, run->selection.count);
	baseline->run.live = baseline->lab.target;
	run_describe_target(&baseline->run, &baseline->lab, &baseline->lab.description);

	json_put(head, "baseline_commit", json_text(commit));
	json_put(head, "baseline",
		 json_sprintf("commit %.12s of the same tree, whose results are in baseline/",
			      commit));
	json_put(head, "expectations", json_pack("{ss}", "file", "baseline"));
	FOR_EACH_ITEM(entry, json_object_get(run->earlier, "results"))
		json_put(baseline->lines, text_at(entry, "id"),
			 json_text(text_at(entry, "baseline")));
	renew_expectations(run);
	run->report.expectations = &run->expected;
	run->compare = compare;
}

enum exit_status baseline_open(struct run *run)
{
	struct baseline *baseline = alloc_zeroed(sizeof(*baseline));
	struct options *options = &baseline->options;
	enum exit_status status;

	run->baseline = baseline;
	baseline->directory = text_format(DIRECTORY, run->options->out);
	baseline->lines = json_object();
	*options = *run->options;
	options->out = baseline->directory;
	options->outdir = &baseline->outdir;
	options->repeat = 1;
	options->lab.revision = options->lab.baseline;
	baseline->run = (struct run){ options, run->selection, .lock = PTHREAD_MUTEX_INITIALIZER };
	baseline->run.known_hangs = json_object();
	if (is_link(options->out))
		return print_error(EXIT_USAGE,
				   "%s is a symbolic link, which rdmadrill does not follow",
				   options->out);
	status = run_claim_directory(&baseline->run);
	if (status)
		return status;
	status = open_lab(&baseline->lab, options, false);
	if (status == EXIT_SETUP && !interrupt_signal())
		print_notice("the baseline %s cannot run, so nothing was compared",
			     options->lab.revision);
	baseline->has_lab = !status;
	if (!status)
		describe(run, lab_fact(&baseline->lab, "commit"));
	return status;
}

enum exit_status baseline_begin(struct run *run)
{
	struct run *other = &run->baseline->run;
	enum exit_status status = output_clear(other->options, run->earlier);

	json_object_set(other->report.head, "started",
			json_object_get(run->report.head, "started"));
	if (run->earlier)
		run_restore_results(other);
	return status;
}

void baseline_finish(struct run *run)
{
	json_t *document = report_document(&run->baseline->run.report);

	if (!run->output_error.code)
		outputs_write(document, run->baseline->directory, ARRAY_SIZE(outputs),
			      &run->output_error);
	json_decref(document);
}

void baseline_close(struct run *run)
{
	struct baseline *baseline = run->baseline;

	if (!baseline)
		return;
	baseline->run.selection = (struct selection){ 0 };
	run_free(&baseline->run);
	if (baseline->has_lab)
		lab_close(&baseline->lab);
	outdir_release(&baseline->outdir);
	json_decref(baseline->lines);
	free(baseline->directory);
	free(baseline);
}

void baseline_discard(const struct options *options)
{
	char *directory = text_format(DIRECTORY, options->out);
	json_t *document = NULL;
	struct error ignored;

	/* A run that the user has put there names no revision. */
	if (!is_link(directory) && !document_read(directory, &document, &ignored) &&
	    *text_at(document, "revision")) {
		outdir_discard(directory, OUTDIR_RUN);
		remove_from(options->out, "baseline");
	}
	json_decref(document);
	free(directory);
}
