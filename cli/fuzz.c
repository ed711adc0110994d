// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "campaign/corpus.h"
#include "campaign/store.h"
#include "campaign/supervisor.h"
#include "cli/expect.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/seeds.h"
#include "cli/selection.h"
#include "cli/targets.h"
#include "model/model.h"
#include "os/interrupt.h"
#include "reports/expectations_read.h"

struct fuzzing {
	const struct options *options;
	struct selection selection;
	struct expectations expected;
	json_t *stock; /* says which results --expect stock has taken */
	struct campaign campaign;
};

static int add_seeds(const struct fuzzing *fuzzing, struct error *error)
{
	const struct campaign *campaign = &fuzzing->campaign;
	char *corpus = text_format("%s/corpus", campaign->directory);
	enum dialect dialect = dialect_of(campaign->target);
	uint8_t bytes[INPUT_MAX_SIZE];
	int err;

	/* The engines need at least one input, whatever the scenarios hold. */
	err = corpus_add(corpus, bytes,
			 input_encode(&(struct input){ dialect }, bytes, sizeof(bytes)), error);
	for (size_t i = 0; i < fuzzing->selection.count && !err; i++)
		if (scenario_dialect(fuzzing->selection.scenarios[i]) == dialect)
			err = corpus_add_seeds(corpus, fuzzing->selection.scenarios[i], dialect,
					       error);
	free(corpus);
	return err;
}

static bool is_expected_to_crash(const struct expectations *expected,
				 const struct scenario *scenario)
{
	for (size_t i = 0; i < expected->count; i++)
		if (expected->entries[i].verdict == VERDICT_CRASH &&
		    !strcmp(expected->entries[i].id, scenario->id))
			return true;
	return false;
}

static void take_expectations(struct fuzzing *fuzzing)
{
	const struct expectations *expected = &fuzzing->expected;
	struct campaign *campaign = &fuzzing->campaign;
	struct scenario **crashing = NULL;
	size_t count = 0;

	for (int rule = 0; rule < RULE_COUNT; rule++) {
		campaign->known_rules[rule] = expected->everywhere[rule];
		for (size_t i = 0; i < expected->count; i++)
			campaign->known_rules[rule] |= expected->entries[i].rules[rule];
	}
	for (size_t i = 0; i < fuzzing->selection.count; i++)
		if (is_expected_to_crash(expected, fuzzing->selection.scenarios[i]))
			*ARRAY_PUSH(crashing, count) = fuzzing->selection.scenarios[i];
	if (count)
		print_notice("playing the %zu scenarios that are expected to crash, to know those "
			     "crashes",
			     count);
	campaign_learn_expected(campaign, crashing, count);
	free(crashing);
}

static void show_findings(const struct fuzzing *fuzzing)
{
	const struct campaign *campaign = &fuzzing->campaign;

	for (const struct bucket *entry = campaign->buckets;
	     entry < campaign->buckets + campaign->bucket_count; entry++) {
		struct text replay = { 0 };
		char *path;

		if (entry->status != BUCKET_FOUND)
			continue;
		path = text_format("%s/findings/%s/scenario.drill", campaign->directory,
				   entry->signature.name);
		shell_add_word(&replay, path);
		printf("\n%s\n  reproduced in %u of %u runs\n  replay: %s%s\n",
		       entry->signature.title, entry->reproduced, entry->attempts,
		       text_str(&fuzzing->options->replay), text_str(&replay));
		text_free(&replay);
		free(path);
	}
	printf("\nResults: %s/stats.json\nReport:  %s/report.html\n", campaign->directory,
	       campaign->directory);
}

static enum exit_status status_of_campaign(const struct campaign *campaign)
{
	bool was_to_run = campaign->options->time_limit && !interrupt_signal();

	if (was_to_run && campaign->executions == campaign->earlier_executions)
		return print_error(EXIT_SETUP, "no input ran");
	if (was_to_run && !campaign->has_heard_device)
		return print_error(EXIT_SETUP,
				   "the device has answered no input, so nothing was tested. "
				   "Try 'rdmadrill doctor', or more --seconds");
	return campaign_findings(campaign) ? EXIT_FINDINGS : EXIT_FINE;
}

static enum exit_status fuzz_target(void *owner, const struct target *target, struct lab *lab,
				    const struct line *description)
{
	struct fuzzing *fuzzing = owner;
	struct campaign *campaign = &fuzzing->campaign;
	const struct campaign_options *options = campaign->options;
	enum exit_status status = EXIT_USAGE;
	struct error error;
	int err;

	if (expects_stock(fuzzing->options) &&
	    read_stock(&fuzzing->expected, fuzzing->options, lab, fuzzing->stock))
		return EXIT_SETUP;
	campaign->baseline = text_at(fuzzing->stock, "baseline");
	campaign->target = target;
	campaign->lab = lab;
	campaign->feedback = options->feedback >= 0 ? (enum feedback)options->feedback
			     : lab		    ? FEEDBACK_COVERAGE
						    : FEEDBACK_REPLIES;
	err = store_open(campaign, &error);
	for (size_t i = 0; i < options->merged.count && !err; i++)
		err = store_merge(campaign, options->merged.items[i], &error);
	if (!err) {
		status = EXIT_SETUP;
		err = outdir_clear(fuzzing->options->outdir, true, &error);
		err = err ? err : add_seeds(fuzzing, &error);
	}
	if (!err) {
		take_expectations(fuzzing);
		campaign_run(campaign);
		show_findings(fuzzing);
	}
	store_close(campaign);
	if (err)
		return print_error(status, "%s", error.message);
	if (campaign->error.code)
		return print_error(status, "%s", campaign->error.message);
	return status_of_campaign(campaign);
}

/* The model speaks any dialect, so the first scenario decides. */
static enum exit_status fuzz_model(struct fuzzing *fuzzing)
{
	const struct scenario *first = fuzzing->selection.scenarios[0];
	struct target model = target_model_for(first->protocols, first->needs);

	return fuzz_target(fuzzing, &model, NULL, NULL);
}

enum exit_status command_fuzz(const struct options *options)
{
	struct fuzzing *fuzzing = alloc_zeroed(sizeof(*fuzzing));
	bool afl = options->fuzz.engine == ENGINE_AFL;
	char *program = NULL, *mutator = NULL;
	enum exit_status status = selection_load(&fuzzing->selection, options, false);

	if (!status && options->fuzz.feedback == FEEDBACK_COVERAGE && !options->lab.driver)
		status = print_error(EXIT_USAGE,
				     "--feedback coverage needs --target rxe, siw or ucm");
	if (!status)
		status = read_expected(&fuzzing->expected, options);
	if (!status &&
	    (!(program = path_of_engine(afl ? "rdmadrill-afl" : "rdmadrill-libfuzzer")) ||
	     (afl && !(mutator = path_of_engine("rdmadrill-mutator.so")))))
		status = print_error(EXIT_SETUP,
				     "the build needs %s for it; 'ci/install fuzz' brings that",
				     afl ? "AFL++" : "libFuzzer");
	if (!status && output_claim(options, OUTDIR_CAMPAIGN, NULL))
		status = EXIT_USAGE;
	if (!status) {
		fuzzing->options = options;
		fuzzing->stock = json_object();
		fuzzing->campaign =
			(struct campaign){ &options->fuzz,
					   options->out,
					   options->has_file ? options->file.name : options->target,
					   program,
					   mutator,
					   options->jobs,
					   options->seed,
					   text_str(&options->replay),
					   .lock = PTHREAD_MUTEX_INITIALIZER };
		interrupt_catch();
		status = options->lab.driver || options->has_file
				 ? with_target(options, fuzz_target, fuzzing)
				 : fuzz_model(fuzzing);
	}
	expectations_free(&fuzzing->expected);
	json_decref(fuzzing->stock);
	selection_free(&fuzzing->selection);
	free(program);
	free(mutator);
	free(fuzzing);
	return status;
}
