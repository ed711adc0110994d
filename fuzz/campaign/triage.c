// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/triage.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "campaign/store.h"
#include "exec/run.h"
#include "input/print.h"
#include "instruments/stack.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "reports/records.h"
#include "script/parse.h"

#define TIME_TO_MINIMISE (20 * SEC)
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

struct repro {
	struct campaign *campaign;
	struct executor *executor;
	struct signature signature;
	bool late;
	const struct text *first_log;
	struct text *inputs; /* its own copies */
	size_t count;
	nsec_t deadline;
	struct input input;
};

static bool has_time(const struct repro *repro)
{
	return clock_now() < repro->deadline && !interrupt_signal();
}

static void decode(struct repro *repro, const struct text *stored)
{
	input_decode(&repro->input, (const uint8_t *)text_str(stored), stored->len);
}

/* Plays the inputs but for @gap of them from @skipped on. */
static bool recurs(struct repro *repro, const struct text *inputs, size_t count, size_t skipped,
		   size_t gap)
{
	struct executor *executor = repro->executor;

	if (count > 1 || repro->late)
		executor_release(executor);
	for (size_t i = 0; i < count && !interrupt_signal(); i++) {
		if (i - skipped < gap)
			continue;
		decode(repro, &inputs[i]);
		executor_run_input(executor, &repro->input);
		if (signatures_find(&executor->signatures, repro->signature.name))
			return true;
	}
	return repro->late &&
	       !executor_check_leaks(executor,
				     repro->signature.kind == FAULT_LEAK ? LATE_FREES : 0) &&
	       signatures_find(&executor->signatures, repro->signature.name);
}

static void drop_inputs(struct repro *repro, size_t first, size_t count)
{
	count = MIN(count, repro->count - first);
	for (size_t i = 0; i < count; i++)
		text_free(&repro->inputs[first + i]);
	repro->count -= count;
	memmove(repro->inputs + first, repro->inputs + first + count,
		(repro->count - first) * sizeof(*repro->inputs));
}

static void minimise_list(struct repro *repro)
{
	for (size_t gap = (repro->count + 1) / 2; repro->count > 1 && has_time(repro);
	     gap = (gap + 1) / 2) {
		for (size_t first = 0;
		     first < repro->count && gap < repro->count && has_time(repro);) {
			if (recurs(repro, repro->inputs, repro->count, first, gap))
				drop_inputs(repro, first, gap);
			else
				first += gap;
		}
		if (gap == 1)
			break;
	}
}

/* Keeps repro->input in place of the stored one, if the signature stays. Then decodes that again.
 */
static bool try_instead(struct repro *repro, struct text *stored)
{
	uint8_t bytes[INPUT_MAX_SIZE];
	struct text old = *stored;
	bool stays;

	*stored = (struct text){ 0 };
	text_add_raw(stored, bytes, input_encode(&repro->input, bytes, sizeof(bytes)));
	stays = recurs(repro, repro->inputs, repro->count, 0, 0);
	text_free(stays ? &old : stored);
	if (!stays)
		*stored = old;
	decode(repro, stored);
	return stays;
}

static void minimise_input(struct repro *repro, struct text *stored)
{
	struct input *input = &repro->input;

	decode(repro, stored);
	for (size_t step = input->count; step-- && has_time(repro);) {
		input_remove_step(input, step);
		try_instead(repro, stored);
	}
	for (size_t step = 0; step < input->count; step++) {
		for (size_t i = input->steps[step].count; i-- && has_time(repro);) {
			input_unset(&input->steps[step], i);
			try_instead(repro, stored);
		}
	}
	if (input->ipv6 && has_time(repro)) {
		input->ipv6 = false;
		try_instead(repro, stored);
	}
}

static void minimise(struct repro *repro)
{
	const struct text *last = &repro->inputs[repro->count - 1];
	nsec_t share = (nsec_t)campaign_seconds(repro->campaign) * SEC / SHARE_TO_SEARCH;
	/* Even of a leak, the last is the likeliest cause: its new coverage has had it looked for.
	 */
	bool alone =
		recurs(repro, last, 1, 0, 0) ||
		(!repro->late && (executor_release(repro->executor), recurs(repro, last, 1, 0, 0)));

	/* Checking the guest finds damaged memory, so the input that tripped over it can go. */
	repro->late |= !alone && repro->signature.kind == FAULT_REPORT;
	repro->deadline = clock_now() + MIN(MAX(share, LEAST_TIME_TO_SEARCH), MOST_TIME_TO_SEARCH);
	if (alone)
		drop_inputs(repro, 0, repro->count - 1);
	else if (recurs(repro, repro->inputs, repro->count, 0, 0))
		minimise_list(repro);
	else
		return;
	repro->deadline = clock_now() + TIME_TO_MINIMISE;
	for (size_t i = 0; i < repro->count && has_time(repro); i++)
		minimise_input(repro, &repro->inputs[i]);
}

/* A scenario has one family, so it takes the last input's. */
static void print_scenario(struct repro *repro, struct text *out)
{
	size_t first = repro->count - MIN(repro->count, MOST_INPUTS);

	text_free(out);
	text_add(out, "title  %s\n", repro->signature.name);
	decode(repro, &repro->inputs[repro->count - 1]);
	input_print_header(out, &repro->input);
	for (size_t i = first; i < repro->count; i++) {
		decode(repro, &repro->inputs[i]);
		text_add(out, "%s\n", i > first ? "teardown\n" : "");
		input_print_steps(out, &repro->input);
	}
}

/* Memory that is damaged shows in many ways, and a run sees a hang through the kernel's report. */
static const struct signature *same_in(const struct signatures *seen,
				       const struct signature *wanted)
{
	for (size_t i = 0;
	     (wanted->kind == FAULT_REPORT || wanted->kind == FAULT_HANG) && i < seen->count; i++)
		if (seen->list[i].kind == wanted->kind)
			return &seen->list[i];
	return signatures_find(seen, wanted->name);
}

/* Runs the scenario as its user will. The artifacts become those of a run that has shown it. */
static void confirm(const struct repro *repro, const struct scenario *scenario,
		    struct bucket *found, struct artifacts *artifacts)
{
	nsec_t deadline = clock_now() + TIME_TO_CONFIRM;
	struct result result;
	bool shown = false;

	while (found->attempts < (clock_now() < deadline ? MOST_ATTEMPTS : LEAST_ATTEMPTS) &&
	       !run_scenario(scenario,
			     &(struct run_setup){ repro->campaign->target, 1 + found->attempts,
						  shown ? NULL : artifacts->capture },
			     &result)) {
		struct signatures seen = { .count = 0 };
		const struct signature *same;

		signatures_add_result(&seen, &result);
		same = same_in(&seen, &repro->signature);
		found->attempts++;
		found->reproduced += !!same;
		if (same && !shown &&
		    (same->kind == FAULT_HANG || !strcmp(same->name, repro->signature.name))) {
			shown = true;
			memcpy(found->signature.title, same->title, sizeof(same->title));
			record_print_file(&artifacts->record, FILE_RECORD, &result, "");
			text_free(&artifacts->log);
			text_add(&artifacts->log, "%s%s", text_str(&result.kernel_log),
				 same->kind == FAULT_HANG ? text_str(repro->first_log) : "");
		}
		signatures_clear(&seen);
		result_free(&result);
	}
}

static void publish(struct campaign *campaign, struct bucket *entry, struct bucket found,
		    struct artifacts artifacts)
{
	struct text symbolised = { 0 };
	struct error error = { 0 };

	if (campaign->target->symbols) {
		stack_annotate_log(&symbolised, text_str(&artifacts.log),
				   campaign->target->symbols);
		artifacts.log = symbolised;
	}
	pthread_mutex_lock(&campaign->lock);
	found.count = entry->count;
	*entry = found;
	store_finding(campaign, entry, &artifacts, &error);
	pthread_mutex_unlock(&campaign->lock);
	if (error.code)
		campaign_fail(campaign, &error);
	text_free(&symbolised);
}

void triage(struct campaign *campaign, struct executor *executor, struct bucket *entry,
	    const struct history *history, const struct text *first_log, bool late)
{
	struct repro repro = { campaign, executor, entry->signature, late, first_log };
	struct bucket found = { entry->signature,
				BUCKET_FOUND,
				true,
				.inputs = history->count,
				.seconds = entry->seconds,
				.executions = entry->executions };
	struct artifacts artifacts = { .capture = NULL };
	struct error ignored;
	int capture_fd = memfd_create("capture", MFD_CLOEXEC);
	char *capture = text_format("/proc/self/fd/%d", capture_fd);
	/* The kernel's own word needs no confirming, and is saved before anything can interrupt. */
	bool certain = entry->signature.kind == FAULT_REPORT;
	nsec_t start = clock_now();
	struct scenario *scenario;

	for (size_t i = 0; i < history->count; i++)
		text_add_raw(ARRAY_PUSH(repro.inputs, repro.count), history->inputs[i].chars,
			     history->inputs[i].len);
	text_add(&artifacts.log, "%s", text_str(first_log));
	print_scenario(&repro, &artifacts.scenario);
	if (certain)
		publish(campaign, entry, found, artifacts);

	minimise(&repro);
	executor_release(executor);
	print_scenario(&repro, &artifacts.scenario);
	artifacts.capture = capture;
	found.inputs = MIN(repro.count, MOST_INPUTS);
	if (!scenario_parse_text(text_str(&artifacts.scenario), "scenario.drill", &scenario,
				 &ignored)) {
		confirm(&repro, scenario, &found, &artifacts);
		scenario_free(scenario);
	}
	if (certain ? found.attempts : found.reproduced)
		publish(campaign, entry, found, artifacts);
	pthread_mutex_lock(&campaign->lock);
	entry->in_triage = false;
	campaign->triage_time += clock_now() - start;
	pthread_mutex_unlock(&campaign->lock);

	drop_inputs(&repro, 0, repro.count);
	free(repro.inputs);
	text_free(&artifacts.scenario);
	text_free(&artifacts.log);
	text_free(&artifacts.record);
	free(capture);
	close(capture_fd);
}
