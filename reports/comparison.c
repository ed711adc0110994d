// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/comparison.h"

#include <errno.h>
#include <stdlib.h>

#include "reports/expectations_read.h"

/* How often each side runs before a difference counts: if the results agree, and if they vary. */
#define STEADY_RUNS 3
#define VARYING_RUNS 6

static bool can_take_notes(const struct block *block)
{
	for (; block; block = block->next)
		for (const struct step *step = block->steps; step; step = step->next)
			if (step->kind == STEP_NOTE || step->kind == STEP_OUTCOME ||
			    can_take_notes(step->blocks))
				return true;
	return false;
}

/* Whatever the baseline gives, this is the same or better. */
static bool cannot_be_worse(const struct result *result)
{
	return result->verdict == VERDICT_PASS && !result->note_count &&
	       !can_take_notes(&result->scenario->body);
}

static bool has_finding(const struct result *result, const struct finding *finding)
{
	for (size_t i = 0; i < result->finding_count; i++)
		if (result->findings[i].rule == finding->rule &&
		    result->findings[i].unmet_line == finding->unmet_line)
			return true;
	return false;
}

/* There is no file in which to accept a fix, so it must not fail the run. */
static bool is_better(const struct result *result, const struct result *baseline)
{
	if (result->verdict > VERDICT_FAIL || baseline->verdict > VERDICT_CRASH)
		return false;
	for (size_t i = 0; i < result->finding_count; i++)
		if (!has_finding(baseline, &result->findings[i]))
			return false;
	for (size_t i = 0; i < result->note_count; i++) {
		const char *earlier = result_note(baseline, result->notes[i].name);

		if (earlier && strcmp(earlier, result->notes[i].value) != 0)
			return false;
	}
	return baseline->verdict == VERDICT_CRASH ||
	       result->finding_count < baseline->finding_count;
}

static void add_entry(struct text *lines, const struct result *result, const char *why)
{
	struct text line = { 0 };

	expectations_print_entry(&line, &(struct expectations){ 0 }, result);
	text_add(&line, "  # %s\n", why);
	if (!strstr(text_str(lines), line.chars))
		text_add(lines, "%s", line.chars);
	text_free(&line);
}

static bool is_allowed(const struct text *lines, const struct result *result)
{
	char *text = text_format("format %d\n%s", EXPECTATIONS_FORMAT, text_str(lines));
	struct expectations known;
	struct error error;
	bool allowed = !expectations_from_text(&known, "baseline", text, &error) && known.count &&
		       expectations_allow(&known, result);

	expectations_free(&known);
	free(text);
	return allowed;
}

static void take_baseline(struct text *lines, const struct result *baseline,
			  const struct result *result)
{
	add_entry(lines, baseline, "the baseline");
	if (!is_allowed(lines, result) && is_better(result, baseline))
		add_entry(lines, result, "better than the baseline");
}

static void give_up(struct result *result, const struct result *baseline)
{
	free(result->message);
	fault_free(&result->fault);
	result->fault = (struct fault){ FAULT_NONE };
	result_set_error(result, "the baseline has no result to compare this %s with: %s",
			 verdict_name(result->verdict), baseline->message);
}

int compare_with_baseline(struct comparison *comparison, struct result *result)
{
	struct text *lines = &comparison->lines;
	/* A kernel does not crash because the host is busy, and a crash is slow to repeat. */
	bool stands = result->verdict == VERDICT_CRASH || comparison->hunts_races;
	bool varies = false, recurs = false;
	const struct result *baseline, *again;

	if (result->verdict == VERDICT_ERROR || cannot_be_worse(result) ||
	    is_allowed(lines, result))
		return 0;
	for (int runs = 1;; runs++) {
		baseline = comparison->run_baseline(comparison->owner);
		if (!baseline)
			return -EINTR;
		if (baseline->verdict != VERDICT_ERROR)
			take_baseline(lines, baseline, result);
		if (is_allowed(lines, result))
			return 0;
		if (runs == (varies ? VARYING_RUNS : STEADY_RUNS))
			break;
		if (stands || !lines->len)
			continue;
		again = comparison->run_again(comparison->owner);
		if (!again)
			return -EINTR;
		if (again->verdict == VERDICT_ERROR)
			continue;
		*(is_allowed(lines, again) || cannot_be_worse(again) ? &varies : &recurs) = true;
	}
	if (!lines->len)
		give_up(result, baseline);
	comparison->unsteady = varies && !recurs;
	if (comparison->unsteady)
		add_entry(lines, result, "seen once, and not in the further runs");
	return 0;
}
