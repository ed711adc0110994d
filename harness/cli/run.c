// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The run command: hands scenarios to workers, and keeps the reports current. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "cli/cli.h"
#include "link/clock.h"
#include "link/interrupt.h"
#include "reports/files.h"
#include "reports/lcov.h"
#include "reports/report.h"
#include "script/run.h"

#define SAVE_INTERVAL (200 * MSEC)

struct run {
	const struct options *options;
	struct selection selection;
	struct expectations expected, to_update;
	const struct target *live; /* null for the model */

	pthread_mutex_t lock; /* over all below */
	struct report report;
	size_t next;
	bool stopping;
	nsec_t saved_at;
	struct text output_error;
};

static struct target target_for(const struct run *run, const struct scenario *scenario)
{
	return run->live ? *run->live : target_model_for(scenario->protocols, scenario->needs);
}

static void save_results(struct run *run)
{
	if (!run->output_error.len)
		report_write_json(&run->report, &run->output_error);
	run->saved_at = clock_now();
}

static void record(struct run *run, size_t index, const struct result *result)
{
	struct report *report = &run->report;

	report->results[index] = *result;
	report->finished++;
	if (!run->output_error.len)
		report_write_scenario(report, result, &run->output_error);
	/* The model gets through a scenario far faster than all results can be written. */
	if (run->live || clock_now() - run->saved_at > SAVE_INTERVAL)
		save_results(run);
	terminal_show_result(report, result);
	run->stopping |= run->options->fail_fast &&
			 (result->verdict == VERDICT_ERROR || report_objects_to(report, result));
}

/* The result that stands is the first that fails the run, or else the last. */
static int run_repeatedly(const struct run *run, const struct scenario *scenario,
			  const struct target *target, const char *capture, struct result *result)
{
	for (unsigned int runs = 1;; runs++) {
		int err = run_scenario(scenario, target, run->options->seed + runs - 1, capture,
				       result);

		result->runs = runs;
		if (err || runs == run->options->repeat || result->verdict >= VERDICT_SKIP ||
		    report_objects_to(&run->report, result))
			return err;
		result_free(result);
	}
}

static void *work(void *argument)
{
	struct run *run = argument;

	pthread_mutex_lock(&run->lock);
	while (run->next < run->selection.count && !run->stopping && !run->output_error.len &&
	       !interrupt_signal()) {
		size_t index = run->next++;
		const struct scenario *scenario = run->selection.scenarios[index];
		struct target target = target_for(run, scenario);
		struct result result;
		char *capture;
		int err;

		if (report_clear_scenario(&run->report, scenario, &run->output_error))
			break;
		pthread_mutex_unlock(&run->lock);
		capture = report_path(&run->report, scenario, "pcap");
		err = run_repeatedly(run, scenario, &target, capture, &result);
		free(capture);
		pthread_mutex_lock(&run->lock);
		if (!err)
			record(run, index, &result);
	}
	pthread_mutex_unlock(&run->lock);
	return NULL;
}

static void run_workers(struct run *run)
{
	size_t wanted = LESSER(run->options->jobs, run->selection.count), started = 0;
	pthread_t *threads = alloc_zeroed(wanted * sizeof(*threads));

	while (started + 1 < wanted && !pthread_create(&threads[started], NULL, work, run))
		started++;
	work(run);
	while (started)
		pthread_join(threads[--started], NULL);
	free(threads);
}

static void write_expectations(struct run *run)
{
	const struct expectations *old =
		run->to_update.source.path ? &run->to_update : &run->expected;
	const char *path = run->options->write_expect;
	struct text text = { 0 };

	expectations_update(&text, old, run->report.results, run->report.count);
	if (!make_parent_directories(path, &run->output_error))
		replace_file(path, &text, &run->output_error);
	text_free(&text);
}

static int exit_status(const struct report *report)
{
	bool objected = false, ran = false;

	for (const struct result *result = report->results;
	     result < report->results + report->count; result++) {
		if (!result->scenario)
			continue;
		if (result->verdict == VERDICT_ERROR)
			return EXIT_SETUP;
		ran |= result->verdict != VERDICT_SKIP;
		objected |= report_objects_to(report, result);
	}
	if (!ran && !interrupt_signal())
		return complain(EXIT_SETUP, "no scenario ran");
	return objected ? EXIT_FINDINGS : EXIT_FINE;
}

static int run_selection(struct run *run)
{
	run_workers(run);
	save_results(run);
	terminal_show_summary(&run->report);
	if (run->options->write_expect && !run->output_error.len)
		write_expectations(run);
	if (run->output_error.len)
		return complain(EXIT_SETUP, "%s", text_str(&run->output_error));
	return exit_status(&run->report);
}

static bool write_coverage(const struct coverage *coverage, const char *path)
{
	struct text summary = { 0 }, why = { 0 };
	bool written = !lcov_write(coverage, path, &why);

	lcov_summarise(coverage, &summary);
	if (written)
		printf("Coverage: %s, in %s\n", text_str(&summary), path);
	else
		complain(EXIT_SETUP, "%s", text_str(&why));
	text_free(&summary);
	text_free(&why);
	return written;
}

static int run_on_target(void *owner, const struct target *target, struct lab *lab,
			 const struct line *description)
{
	struct run *run = owner;
	int status;

	run->live = target;
	run->report.kernel = lab ? lab_fact(lab, "release") : line_value(description, "kernel");
	run->report.driver = lab ? NULL : line_value(description, "driver");
	run->report.firmware = lab ? NULL : line_value(description, "firmware");
	status = run_selection(run);
	run->live = NULL;
	if (lab && run->options->coverage &&
	    !write_coverage(&lab->coverage, run->options->coverage))
		return EXIT_SETUP;
	return status;
}

/* A file that is to be updated is read first, so that one of another kind is never overwritten. */
static int read_expectations(struct run *run)
{
	const struct options *options = run->options;
	struct text error = { 0 };
	struct stat file;
	int err = options->expect ? expectations_read(&run->expected, options->expect, &error) : 0;

	if (!err && options->write_expect && !stat(options->write_expect, &file) &&
	    (S_ISDIR(file.st_mode) || (S_ISREG(file.st_mode) && file.st_size)))
		err = expectations_read(&run->to_update, options->write_expect, &error);
	if (err)
		complain(EXIT_USAGE, "%s", text_str(&error));
	text_free(&error);
	return err ? EXIT_USAGE : EXIT_FINE;
}

static int start_report(struct run *run)
{
	const struct options *options = run->options;

	run->report = (struct report){
		.target = options->has_file ? options->file.name : options->target,
		.seed = options->seed,
		.directory = options->out,
		.replay_options = text_str(&options->replay),
		.expectations = options->expect ? &run->expected : NULL,
		.results = alloc_zeroed(run->selection.count * sizeof(struct result)),
		.count = run->selection.count,
	};
	/* At once, so that an earlier run's results cannot be taken for this one's. */
	if (report_write_json(&run->report, &run->output_error))
		return complain(EXIT_SETUP, "%s", text_str(&run->output_error));
	return EXIT_FINE;
}

int command_run(const struct options *options)
{
	struct run run = { .options = options, .lock = PTHREAD_MUTEX_INITIALIZER };
	int status = selection_load(&run.selection, options, options->slow);

	if (!status)
		status = read_expectations(&run);
	if (!status) {
		interrupt_catch();
		status = start_report(&run);
	}
	if (!status)
		status = options->lab.driver || options->has_file
				 ? with_target(options, run_on_target, &run)
				 : run_selection(&run);

	for (size_t i = 0; i < run.report.count; i++)
		result_free(&run.report.results[i]);
	free(run.report.results);
	text_free(&run.output_error);
	expectations_free(&run.expected);
	expectations_free(&run.to_update);
	selection_free(&run.selection);
	return status;
}
