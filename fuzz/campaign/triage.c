// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a symptom to a finding: the fewest inputs and steps that show it, confirmed by a run. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "campaign/campaign.h"
#include "exec/run.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "reports/records.h"
#include "script/parse.h"

#define TIME_TO_SHRINK (20 * SEC)
/* Among the inputs since the last restore: a share of the campaign so far, within these. */
#define LEAST_TIME_TO_SEARCH (30 * SEC)
#define MOST_TIME_TO_SEARCH (600 * SEC)
#define SHARE_TO_SEARCH 10
#define TIME_TO_CONFIRM (10 * SEC)
#define LEAST_ATTEMPTS 2
#define MOST_ATTEMPTS 5
#define LATE_FREES SEC
/* So that the scenario stays within the language's limits. */
#define MOST_INPUTS (SCENARIO_MAX_STEPS / (INPUT_MAX_STEPS + 1))

struct trial {
	struct campaign *campaign;
	struct player *player;
	struct symptom symptom;
	bool late;
	const struct text *first_log;
	struct text *inputs; /* its own copies */
	size_t count;
	nsec_t deadline;
	struct input input;
};

static bool has_time(const struct trial *trial)
{
	return clock_now() < trial->deadline && !interrupt_signal();
}

static void decode(struct trial *trial, const struct text *stored)
{
	input_decode(&trial->input, (const uint8_t *)text_str(stored), stored->len);
}

/* Plays the inputs but for @gap of them from @skipped on. */
static bool recurs(struct trial *trial, const struct text *inputs, size_t count, size_t skipped,
		   size_t gap)
{
	struct player *player = trial->player;

	if (count > 1 || trial->late)
		player_drop(player);
	for (size_t i = 0; i < count && !interrupt_signal(); i++) {
		if (i - skipped < gap)
			continue;
		decode(trial, &inputs[i]);
		player_play_input(player, &trial->input);
		if (symptoms_find(&player->symptoms, trial->symptom.signature))
			return true;
	}
	return trial->late &&
	       player_examine(player, trial->symptom.kind == SYMPTOM_LEAK ? LATE_FREES : 0) &&
	       symptoms_find(&player->symptoms, trial->symptom.signature);
}

static void drop_inputs(struct trial *trial, size_t first, size_t count)
{
	count = MIN(count, trial->count - first);
	for (size_t i = 0; i < count; i++)
		text_free(&trial->inputs[first + i]);
	trial->count -= count;
	memmove(trial->inputs + first, trial->inputs + first + count,
		(trial->count - first) * sizeof(*trial->inputs));
}

static void shrink_list(struct trial *trial)
{
	for (size_t gap = (trial->count + 1) / 2; trial->count > 1 && has_time(trial);
	     gap = (gap + 1) / 2) {
		for (size_t first = 0;
		     first < trial->count && gap < trial->count && has_time(trial);) {
			if (recurs(trial, trial->inputs, trial->count, first, gap))
				drop_inputs(trial, first, gap);
			else
				first += gap;
		}
		if (gap == 1)
			break;
	}
}

/* Keeps trial->input in place of the stored one, if the symptom stays. Then decodes that again. */
static bool try_instead(struct trial *trial, struct text *stored)
{
	uint8_t bytes[INPUT_MAX_SIZE];
	struct text old = *stored;
	bool stays;

	*stored = (struct text){ 0 };
	text_add_raw(stored, bytes, input_encode(&trial->input, bytes, sizeof(bytes)));
	stays = recurs(trial, trial->inputs, trial->count, 0, 0);
	text_free(stays ? &old : stored);
	if (!stays)
		*stored = old;
	decode(trial, stored);
	return stays;
}

static void shrink_input(struct trial *trial, struct text *stored)
{
	struct input *input = &trial->input;

	decode(trial, stored);
	for (size_t step = input->count; step-- && has_time(trial);) {
		input_remove_step(input, step);
		try_instead(trial, stored);
	}
	for (size_t step = 0; step < input->count; step++) {
		for (size_t i = input->steps[step].count; i-- && has_time(trial);) {
			input_unset(&input->steps[step], i);
			try_instead(trial, stored);
		}
	}
	if (input->ipv6 && has_time(trial)) {
		input->ipv6 = false;
		try_instead(trial, stored);
	}
}

static void shrink(struct trial *trial)
{
	const struct text *last = &trial->inputs[trial->count - 1];
	nsec_t share = (nsec_t)campaign_seconds(trial->campaign) * SEC / SHARE_TO_SEARCH;
	/* Even of a leak, the last is the likeliest cause: its new coverage has had it looked for.
	 */
	bool alone = recurs(trial, last, 1, 0, 0) ||
		     (!trial->late && (player_drop(trial->player), recurs(trial, last, 1, 0, 0)));

	/* Examining the guest finds damaged memory, so the input that tripped over it can go. */
	trial->late |= !alone && trial->symptom.kind == SYMPTOM_REPORT;
	trial->deadline = clock_now() + MIN(MAX(share, LEAST_TIME_TO_SEARCH), MOST_TIME_TO_SEARCH);
	if (alone)
		drop_inputs(trial, 0, trial->count - 1);
	else if (recurs(trial, trial->inputs, trial->count, 0, 0))
		shrink_list(trial);
	else
		return;
	trial->deadline = clock_now() + TIME_TO_SHRINK;
	for (size_t i = 0; i < trial->count && has_time(trial); i++)
		shrink_input(trial, &trial->inputs[i]);
}

/* A scenario has one family, so it takes the last input's. */
static void print_scenario(struct trial *trial, struct text *out)
{
	size_t first = trial->count - MIN(trial->count, MOST_INPUTS);

	text_free(out);
	text_add(out, "title  %s\n", trial->symptom.signature);
	decode(trial, &trial->inputs[trial->count - 1]);
	input_print_header(out, &trial->input);
	for (size_t i = first; i < trial->count; i++) {
		decode(trial, &trial->inputs[i]);
		text_add(out, "%s\n", i > first ? "teardown\n" : "");
		input_print_steps(out, &trial->input);
	}
}

/* Memory that is damaged shows in many ways, and a run sees a hang through the kernel's report. */
static const struct symptom *same_in(const struct symptoms *seen, const struct symptom *wanted)
{
	for (size_t i = 0; wanted->kind <= SYMPTOM_HANG && i < seen->count; i++)
		if (seen->list[i].kind == wanted->kind)
			return &seen->list[i];
	return symptoms_find(seen, wanted->signature);
}

/* Runs the scenario as its user will. The artifacts become those of a run that has shown it. */
static void confirm(const struct trial *trial, const struct scenario *scenario,
		    struct fuzz_case *found, struct artifacts *artifacts)
{
	nsec_t deadline = clock_now() + TIME_TO_CONFIRM;
	struct result result;
	bool shown = false;

	while (found->attempts < (clock_now() < deadline ? MOST_ATTEMPTS : LEAST_ATTEMPTS) &&
	       !run_scenario(scenario,
			     &(struct run_setup){ trial->campaign->target, 1 + found->attempts,
						  shown ? NULL : artifacts->capture },
			     &result)) {
		struct symptoms seen = { .count = 0 };
		const struct symptom *same;

		if (result.verdict == VERDICT_CRASH)
			symptoms_add_crash(&seen, result.message, text_str(&result.kernel_log));
		symptoms_add_violations(&seen, &result);
		same = same_in(&seen, &trial->symptom);
		found->attempts++;
		found->reproduced += !!same;
		if (same && !shown &&
		    (same->kind == SYMPTOM_HANG ||
		     !strcmp(same->signature, trial->symptom.signature))) {
			shown = true;
			memcpy(found->symptom.title, same->title, sizeof(same->title));
			record_print_file(&artifacts->record, FILE_RECORD, &result, "");
			text_free(&artifacts->log);
			text_add(&artifacts->log, "%s%s", text_str(&result.kernel_log),
				 same->kind == SYMPTOM_HANG ? text_str(trial->first_log) : "");
		}
		symptoms_clear(&seen);
		result_free(&result);
	}
}

static void publish(struct campaign *campaign, struct fuzz_case *entry, struct fuzz_case found,
		    struct artifacts artifacts)
{
	struct text symbolised = { 0 };
	struct error error = { 0 };

	if (campaign->lab) {
		lab_symbolise(campaign->lab, &artifacts.log, &symbolised);
		artifacts.log = symbolised;
	}
	pthread_mutex_lock(&campaign->lock);
	found.count = entry->count;
	*entry = found;
	store_finding(campaign, entry, &artifacts, &error);
	pthread_mutex_unlock(&campaign->lock);
	if (error.code)
		campaign_fail(campaign, "%s", error.message);
	text_free(&symbolised);
}

void triage(struct campaign *campaign, struct player *player, struct fuzz_case *entry,
	    const struct history *history, const struct text *first_log, bool late)
{
	struct trial trial = { campaign, player, entry->symptom, late, first_log };
	struct fuzz_case found = { entry->symptom,
				   STANDING_FOUND,
				   true,
				   .inputs = history->count,
				   .seconds = entry->seconds,
				   .executions = entry->executions };
	struct artifacts artifacts = { .capture = NULL };
	struct error ignored;
	int capture_fd = memfd_create("capture", MFD_CLOEXEC);
	char *capture = text_format("/proc/self/fd/%d", capture_fd);
	/* The kernel's own word needs no confirming, and is saved before anything can interrupt. */
	bool certain = entry->symptom.kind == SYMPTOM_REPORT;
	nsec_t start = clock_now();
	struct scenario *scenario;

	for (size_t i = 0; i < history->count; i++)
		text_add_raw(ARRAY_PUSH(trial.inputs, trial.count), history->inputs[i].chars,
			     history->inputs[i].len);
	text_add(&artifacts.log, "%s", text_str(first_log));
	print_scenario(&trial, &artifacts.scenario);
	if (certain)
		publish(campaign, entry, found, artifacts);

	shrink(&trial);
	player_drop(player);
	print_scenario(&trial, &artifacts.scenario);
	artifacts.capture = capture;
	found.inputs = MIN(trial.count, MOST_INPUTS);
	if (!scenario_parse_text(text_str(&artifacts.scenario), "scenario.drill", &scenario,
				 &ignored)) {
		confirm(&trial, scenario, &found, &artifacts);
		scenario_free(scenario);
	}
	if (certain ? found.attempts : found.reproduced)
		publish(campaign, entry, found, artifacts);
	pthread_mutex_lock(&campaign->lock);
	entry->in_triage = false;
	campaign->triage_time += clock_now() - start;
	pthread_mutex_unlock(&campaign->lock);

	drop_inputs(&trial, 0, trial.count);
	free(trial.inputs);
	text_free(&artifacts.scenario);
	text_free(&artifacts.log);
	text_free(&artifacts.record);
	free(capture);
	close(capture_fd);
}
