// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The run command: hands scenarios to workers, and keeps the reports current. */
#include "cli/run.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "exec/run.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "reports/bundle.h"
#include "reports/details.h"
#include "reports/files.h"
#include "reports/lcov.h"
#include "reports/outputs.h"
#include "reports/records.h"
#include "reports/terminal.h"

#define SAVE_INTERVAL (200 * MSEC)

/* One scenario's turn. */
struct turn {
	struct run *run;
	struct record_place place; /* of the next attempt that does not stand */
	struct error error;
};

static const char *start_of(const struct run *run)
{
	return text_at(run->report.head, "started");
}

static void save_results(struct run *run)
{
	json_t *document = report_document(&run->report);

	if (!run->output_error.code)
		outputs_write(document, run->options->out, 1, &run->output_error);
	json_decref(document);
	run->saved_at = clock_now();
}

static void keep_attempt(void *owner, const struct result *result)
{
	struct turn *turn = owner;

	if (turn->run->options->bundle && !turn->error.code)
		record_write(&turn->place, result, start_of(turn->run), &turn->error);
	turn->place.attempt++;
}

/* The result that stands is the first that fails the run, or else the last. */
static int run_repeatedly(struct turn *turn, const struct scenario *scenario, const char *capture,
			  struct result *result)
{
	const struct run *run = turn->run;
	struct target target =
		run->live.name ? run->live : target_model_for(scenario->protocols, scenario->needs);
	struct run_setup setup = { &target,	 run->options->seed,
				   capture,	 run->options->bundle,
				   keep_attempt, turn };

	for (unsigned int runs = 1;; runs++, setup.seed++) {
		int err = run_scenario(scenario, &setup, result);

		if (!err && runs > 1)
			json_put(result->observations, "runs", json_integer(runs));
		if (err || runs == run->options->repeat || result->verdict >= VERDICT_SKIP ||
		    report_objects_to(&run->report, result))
			return err;
		keep_attempt(turn, result);
		result_free(result);
	}
}

/* Wants the lock held, and lets go of it meanwhile. Null if there is no result. */
static const json_t *run_one(struct run *run, size_t index)
{
	const struct scenario *scenario = run->selection.scenarios[index];
	const struct record_place place = { run->options->out, scenario->id };
	struct turn turn = { run, { place.directory, place.id, 1 } };
	char *capture = record_path(&place, FILE_CAPTURE);
	const json_t *entry = NULL;
	struct result result;
	bool ran;

	pthread_mutex_unlock(&run->lock);
	ran = !record_clear(&place, &turn.error) &&
	      !run_repeatedly(&turn, scenario, capture, &result);
	if (ran && turn.place.attempt > 1)
		json_put(result.observations, "earlier_attempts",
			 json_integer((json_int_t)turn.place.attempt - 1));
	if (ran && !turn.error.code)
		record_write(&place, &result, start_of(run), &turn.error);
	pthread_mutex_lock(&run->lock);

	if (ran)
		entry = report_add(&run->report, index, &result);
	if (!run->output_error.code)
		run->output_error = turn.error;
	/* The model gets through a scenario far faster than all results can be written. */
	if (ran && (run->live.name || clock_now() - run->saved_at > SAVE_INTERVAL))
		save_results(run);
	free(capture);
	return entry;
}

static bool may_go_on(const struct run *run)
{
	return !run->stopping && !run->output_error.code && !interrupt_signal();
}

static void *work(void *argument)
{
	struct run *run = argument;

	pthread_mutex_lock(&run->lock);
	while (run->next < run->selection.count && may_go_on(run)) {
		size_t index = run->next++;
		const json_t *entry = run->report.entries[index] ? NULL : run_one(run, index);

		if (!entry)
			continue;
		terminal_show_result(entry, run->report.finished, run->report.count);
		run->stopping |= run->options->fail_fast &&
				 (run->report.results[index].verdict == VERDICT_ERROR ||
				  flag_at(entry, "fails_run"));
	}
	pthread_mutex_unlock(&run->lock);
	return NULL;
}

static void run_workers(struct run *run)
{
	size_t wanted = MIN(run->options->jobs, run->selection.count), started = 0;
	pthread_t *threads = alloc_zeroed(wanted * sizeof(*threads));

	while (started + 1 < wanted && !pthread_create(&threads[started], NULL, work, run))
		started++;
	work(run);
	while (started)
		pthread_join(threads[--started], NULL);
	free(threads);
}

static void answer(struct run *run, const char *id)
{
	static const char *const gates[GATE_COUNT] = { "passed", "failed", "known", "skipped",
						       "error" };
	char *prefix = text_format("%s/", run->options->out);
	struct text message = { 0 }, details = { 0 }, line = { 0 };
	enum gate gate = GATE_ERROR;
	const json_t *entry = NULL;
	size_t index = 0;
	json_t *reply;

	while (index < run->selection.count && strcmp(run->selection.scenarios[index]->id, id) != 0)
		index++;
	if (index < run->selection.count && (entry = run_one(run, index))) {
		gate = entry_gate(entry, &message);
		entry_explain(&details, run->report.head, entry, run->options->out, prefix);
	} else {
		text_add(&message, "%s",
			 index < run->selection.count ? "not run" : "no such scenario in this run");
	}
	reply = json_pack("{ss so so sO*}", "gate", gates[gate], "message",
			  json_take_text(&message), "details", json_take_text(&details), "result",
			  entry);
	json_print(&line, reply, false);
	text_add(&line, "\n");
	terminal_show(&line);
	json_decref(reply);
	free(prefix);
}

static void serve(struct run *run)
{
	struct pollfd fds[2] = { { STDIN_FILENO, POLLIN } };
	struct text input = { 0 };
	char byte = 0;

	pthread_mutex_lock(&run->lock);
	while (may_go_on(run) && !interrupt_poll(fds, 1, NEVER) &&
	       (!fds->revents || read(STDIN_FILENO, &byte, 1) == 1)) {
		if (fds->revents && byte == '\n') {
			answer(run, text_str(&input));
			text_free(&input);
		} else if (fds->revents && input.len < PATH_MAX) {
			text_add_raw(&input, &byte, 1);
		}
	}
	pthread_mutex_unlock(&run->lock);
	text_free(&input);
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

static int exit_status(const struct report *report, const json_t *document)
{
	bool objected = false, ran = false;
	const json_t *list;

	FOR_EACH_ITEM(list, json_object_get(document, "must_pass"))
		objected |= must_pass_gate(list) == GATE_FAILED;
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

static void notice_idle_waivers(const json_t *document)
{
	const json_t *waiver, *entry;

	FOR_EACH_ITEM(waiver, json_object_get(document, "waivers")) {
		FOR_EACH_ITEM(entry, json_object_get(document, "results"))
			if (!strcmp(text_at(entry, "id"), text_at(waiver, "id")))
				break;
		if (!entry && strcmp(text_at(waiver, "id"), "*") != 0)
			complain(0, "a waiver names %s, which is not in this run",
				 text_at(waiver, "id"));
	}
}

static int conclude(struct run *run)
{
	const struct options *options = run->options;
	json_t *document = report_document(&run->report);
	struct error *error = &run->output_error;
	int status;

	if (!error->code)
		outputs_write(document, options->out, ARRAY_SIZE(outputs), error);
	if (options->bundle && !error->code)
		bundle_seal(&run->report, document, error);
	notice_idle_waivers(document);
	if (!options->serve)
		terminal_show_summary(document, options->out);
	if (!options->serve && !error->code)
		printf("Results: %s/results.json\nReport:  %s/report.html\n", options->out,
		       options->out);
	fflush(stdout);
	if (options->write_expect && !error->code)
		write_expectations(run);
	status = error->code ? complain(EXIT_SETUP, "%s; --resume goes on from what is saved",
					error->message)
			     : exit_status(&run->report, document);
	json_decref(document);
	return status;
}

static int run_selection(struct run *run)
{
	int status = run->earlier ? run_resume(run) : EXIT_FINE;

	if (status)
		return status;
	outputs_remove(run->options->out);
	save_results(run);
	(run->options->serve ? serve : run_workers)(run);
	return conclude(run);
}

static bool write_coverage(const struct coverage *coverage, const char *path)
{
	struct text summary = { 0 };
	struct error error;
	bool written = !lcov_write(coverage, path, &error);

	lcov_summarise(coverage, &summary);
	if (written)
		printf("Coverage: %s, in %s\n", text_str(&summary), path);
	else
		complain(EXIT_SETUP, "%s", error.message);
	text_free(&summary);
	return written;
}

static int run_on_target(void *owner, const struct target *target, struct lab *lab,
			 const struct line *description)
{
	struct run *run = owner;
	int status;

	run->live = *target;
	run->live.counts_drops = run->options->bundle && !target->without_agent;
	run_describe_target(run, lab, description);
	status = run_selection(run);
	if (lab && run->options->coverage &&
	    !write_coverage(&lab->coverage, run->options->coverage))
		return EXIT_SETUP;
	return status;
}

int command_run(const struct options *options)
{
	struct run run = { .options = options, .lock = PTHREAD_MUTEX_INITIALIZER };
	int status = run_read_input(&run);

	if (!status)
		interrupt_catch();
	/* At once, so that an earlier run's results cannot be taken for this one's. */
	if (!status && !run.earlier) {
		outputs_remove(options->out);
		save_results(&run);
		if (run.output_error.code)
			status = complain(EXIT_SETUP, "%s", run.output_error.message);
	}
	if (!status)
		status = options->lab.driver || options->has_file
				 ? with_target(options, run_on_target, &run)
				 : run_selection(&run);
	run_free(&run);
	return status;
}
