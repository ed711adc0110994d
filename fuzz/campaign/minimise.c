// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/minimise.h"

#include "base/minmax.h"
#include "os/clock.h"
#include "os/interrupt.h"

/* For each of two parts, the inputs and then their steps: a share of the campaign so far. */
#define SHARE_OF_TIME 40
#define LEAST_TIME (25 * SEC)
#define LEAST_TIME_IN_LOCKSTEP (5 * SEC)
#define MOST_TIME (300 * SEC)
/* Enough to try the last input alone. */
#define MOST_OVERTIME SEC
#define TAIL_GROWTH 4
#define LATE_FREES SEC

static bool has_time(const struct repro *repro)
{
	return clock_now() < repro->deadline && !repro->campaign->stopping && !interrupt_signal() &&
	       campaign_overtime(repro->campaign) < MOST_OVERTIME;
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

	/* A run starts afresh, and in lockstep that costs little. */
	if (count > 1 || repro->late || repro->campaign->target->lockstep)
		executor_release(executor);
	for (size_t i = 0; i < count && has_time(repro); i++) {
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
	count = MIN(count, repro->history.count - first);
	for (size_t i = 0; i < count; i++)
		text_free(&repro->history.inputs[first + i]);
	repro->history.count -= count;
	memmove(repro->history.inputs + first, repro->history.inputs + first + count,
		(repro->history.count - first) * sizeof(*repro->history.inputs));
}

static void minimise_list(struct repro *repro)
{
	for (size_t gap = (repro->history.count + 1) / 2;
	     repro->history.count > 1 && has_time(repro); gap = (gap + 1) / 2) {
		for (size_t first = 0; first < repro->history.count && gap < repro->history.count &&
				       has_time(repro);) {
			if (recurs(repro, repro->history.inputs, repro->history.count, first, gap))
				drop_inputs(repro, first, gap);
			else
				first += gap;
		}
		if (gap == 1)
			break;
	}
}

/* Keeps repro->input in place of the stored one if the signature stays, and decodes that again. */
static bool try_instead(struct repro *repro, struct text *stored)
{
	struct text old = *stored;
	bool stays;

	*stored = (struct text){ 0 };
	input_store(stored, &repro->input);
	stays = recurs(repro, repro->history.inputs, repro->history.count, 0, 0);
	text_free(stays ? &old : stored);
	if (!stays)
		*stored = old;
	decode(repro, stored);
	return stays;
}

static bool halve_settings(struct repro *repro, struct text *stored, size_t index)
{
	struct input_step *step = &repro->input.steps[index];

	step->count /= 2;
	if (try_instead(repro, stored))
		return true;
	for (size_t left = step->count / 2; left; left--)
		input_unset(step, 0);
	return try_instead(repro, stored);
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
		/* Most are often of no account, so halves go first. */
		while (input->steps[step].count > 2 && has_time(repro) &&
		       halve_settings(repro, stored, step))
			;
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

/* The later an input, the likelier it is the cause. So it is of a leak, if it had new coverage. */
static bool keep_shortest_tail(struct repro *repro)
{
	size_t all = repro->history.count;

	for (size_t count = 1; has_time(repro); count = MIN(TAIL_GROWTH * count, all)) {
		if (recurs(repro, repro->history.inputs + all - count, count, 0, 0)) {
			drop_inputs(repro, 0, all - count);
			return true;
		}
		if (count == all)
			break;
		/* A check finds damaged memory, so the input that tripped over it can go. */
		repro->late |= repro->signature.kind == FAULT_REPORT;
	}
	return false;
}

static void reduce(struct repro *repro)
{
	nsec_t share = (nsec_t)campaign_seconds(repro->campaign) * SEC / SHARE_OF_TIME;
	nsec_t least = repro->campaign->target->lockstep ? LEAST_TIME_IN_LOCKSTEP : LEAST_TIME;
	nsec_t limit = MIN(MAX(share, least), MOST_TIME);

	repro->deadline = clock_now() + limit;
	if (!keep_shortest_tail(repro))
		return;
	minimise_list(repro);
	repro->deadline = clock_now() + limit;
	for (size_t i = 0; i < repro->history.count && has_time(repro); i++)
		minimise_input(repro, &repro->history.inputs[i]);
}

void minimise(struct repro *repro)
{
	struct campaign *campaign = repro->campaign;

	repro->executor = campaign_new_executor(campaign, FEEDBACK_NONE, campaign->seed);
	reduce(repro);
	executor_free(repro->executor);
}
