// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/run.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "exec/runner.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "replay/tape.h"

/* After a stall this long, a message that is missing, late or extra proves nothing. */
#define STALL_LIMIT (500 * MSEC)
#define ATTEMPTS 3

/* Scenarios get different ids and ports, which do not depend on what else is in the run. */
static uint64_t seed_for(const struct scenario *scenario, uint64_t seed)
{
	for (const char *c = scenario->id; *c; c++)
		seed = random_next(&seed) ^ (unsigned char)*c;
	return random_next(&seed);
}

/* Returns whether a stall casts doubt on what was found. */
static bool play(struct runner *runner)
{
	struct session *session = &runner->session;

	runner->description = session_ask(session, "describe");
	if (runner->description && runner->scenario->needs & BIT(CAPABILITY_RESOURCES))
		runner->resources_at_start = session_ask(session, "resources");
	if (session_has_ended(session) || !session_start_probes(session))
		return false;
	session->longest_stall = 0;
	runner->result->completed = run_block(runner, &runner->scenario->body);
	if (session->agent.ping_pending)
		session->longest_stall =
			MAX(session->longest_stall, session_now(session) - session->ping_due);
	return runner->missed_in_time &&
	       session->longest_stall > session_scale(session, STALL_LIMIT);
}

static void conclude(struct result *result, enum verdict verdict, const char *message)
{
	result->verdict = verdict;
	result->message = alloc_string(message);
}

static void conclude_from_findings(struct result *result, const struct text *skip)
{
	const struct finding *worst = NULL;

	/* The last is the one that ended the scenario, if any did. */
	for (size_t i = 0; i < result->finding_count; i++)
		if (!worst ||
		    rule_get(result->findings[i].rule)->level <= rule_get(worst->rule)->level)
			worst = &result->findings[i];
	if (!worst) {
		conclude(result, skip->len ? VERDICT_SKIP : VERDICT_PASS, text_str(skip));
		return;
	}
	result->verdict = verdict_of_breaking(worst->rule);
	result->message =
		worst->place ? text_format("%s:%d: %s", text_at(worst->place, "file"),
					   (int)integer_at(worst->place, "line"), worst->detail)
			     : alloc_string(worst->detail);
}

static void free_runner(struct runner *runner)
{
	runner_end(runner);
	text_free(&runner->session.crash);
	text_free(&runner->session.error);
	kernel_watch_free(&runner->session.kernel);
	free(runner);
}

static bool open_session(struct runner *runner, const struct run_setup *setup)
{
	struct recorder *recorder = NULL;
	struct error error;
	struct link *link;

	if (setup->target->open(setup->target, &link, &error)) {
		text_add(&runner->session.error, "%s", error.message);
		return false;
	}
	if (setup->capture_path &&
	    recorder_open(setup->capture_path, link_epoch(link), &recorder, &error)) {
		text_add(&runner->session.error, "%s", error.message);
		link->close(link);
		return false;
	}
	session_open(&runner->session, setup->target, link, recorder,
		     seed_for(runner->scenario, setup->seed));
	runner_begin(runner);
	return true;
}

/* Null if the agent does not count them, or there is no asking it any more. */
static const struct line *count_drops(struct session *session)
{
	const struct line *reply =
		session->target->counts_drops && !session_has_ended(session)
			? session_await_or_hang(session,
						agent_client_call(&session->agent, "drops"),
						"counting drops")
			: NULL;

	return reply && line_value(reply, "received") ? reply : NULL;
}

static void note_drops(struct runner *runner, const struct line *before)
{
	static const char *const directions[] = { "received", "sent" };
	const struct line *after = before ? count_drops(&runner->session) : NULL;

	for (size_t i = 0; after && i < ARRAY_SIZE(directions); i++)
		json_put(json_member(runner->result->observations, "drops", json_object),
			 directions[i],
			 json_integer((json_int_t)((uint64_t)line_number(after, directions[i], 0) -
						   line_number(before, directions[i], 0))));
}

/* Returns whether a stall casts doubt on what was found. */
static bool play_and_close(struct runner *runner)
{
	struct session *session = &runner->session;
	struct result *result = runner->result;
	const struct line *drops = count_drops(session);
	nsec_t origin = session_now(session);
	bool doubt = play(runner);

	result->device_seconds = (double)(session_now(session) - origin) / SEC;
	result->ladder = ladder_of(runner, origin);
	evidence_conclude(runner);
	runner->step = NULL;
	session_tear_down(session);
	note_drops(runner, drops);
	session_close(session);
	text_add(&result->kernel_log, "%s", text_str(&session->kernel.log));
	return doubt && !session_has_ended(session);
}

static bool attempt(struct result *result, const struct run_setup *setup)
{
	struct runner *runner = alloc_zeroed(sizeof(*runner));
	struct session *session = &runner->session;
	bool doubt;

	runner->scenario = result->scenario;
	runner->result = result;
	doubt = open_session(runner, setup) && play_and_close(runner);
	if (doubt)
		text_add(&session->error,
			 "the tester or the device stalled in each of %d attempts, so timing "
			 "cannot be judged; try fewer --jobs",
			 ATTEMPTS);

	if (session->crash.len)
		conclude(result, VERDICT_CRASH, text_str(&session->crash));
	else if (session->error.len)
		conclude(result, VERDICT_ERROR, text_str(&session->error));
	else
		conclude_from_findings(result, &runner->skip);
	/* An error says nothing about the device. */
	if (result->verdict == VERDICT_ERROR)
		result_drop_findings(result);
	free_runner(runner);
	return doubt;
}

static bool skip_if_unfit(struct result *result, const struct target *target)
{
	const struct scenario *scenario = result->scenario;
	uint32_t missing = scenario->needs & ~target->capabilities;

	if (!(scenario->protocols & BIT(target->protocol)))
		result->message =
			text_format("%s does not speak %s", target->name,
				    target->protocol == WIRE_IBCM ? "iWARP" : "the InfiniBand CM");
	else if (missing)
		result->message = text_format("%s lacks the capability '%s'", target->name,
					      capability_name(__builtin_ctz(missing)));
	else if (target->without_agent && rule_get(scenario->rule)->sight != RULE_SEEN_WIRE)
		result->message = text_format("%s cannot be seen without an agent",
					      rule_get(scenario->rule)->id);
	if (missing)
		json_put(result->observations, "lacks", capabilities_to_json(missing));
	if (result->message)
		result->verdict = VERDICT_SKIP;
	return result->message;
}

bool run_attempt(const struct scenario *scenario, const struct run_setup *setup,
		 struct result *result)
{
	struct run_setup taped = *setup;
	struct tape tape;
	bool stalled;

	*result = (struct result){ .scenario = scenario, .observations = json_object() };
	if (!setup->taped)
		return !skip_if_unfit(result, setup->target) && attempt(result, setup);
	tape_record(&tape, setup->target, setup->seed);
	taped.target = &tape.target;
	stalled = !skip_if_unfit(result, taped.target) && attempt(result, &taped);
	result->tape = tape.lines;
	return stalled;
}

int run_scenario(const struct scenario *scenario, const struct run_setup *setup,
		 struct result *result)
{
	struct run_setup next = *setup;
	nsec_t start = clock_now();

	for (int attempts = 1;
	     run_attempt(scenario, &next, result) && attempts < ATTEMPTS && !interrupt_signal();
	     attempts++) {
		if (setup->superseded)
			setup->superseded(setup->owner, result);
		result_free(result);
		/* A device that is not thrown away still remembers the last attempt's ids. */
		next.seed += UINT32_MAX;
	}
	if (interrupt_signal()) {
		result_free(result);
		return -EINTR;
	}
	result->seconds = (double)(clock_now() - start) / SEC;
	return 0;
}
