// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/run.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "link/clock.h"
#include "link/interrupt.h"
#include "script/runner.h"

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

static const struct line *ask(struct session *session, const char *verb)
{
	const struct line *reply =
		session_insist(session, agent_client_call(&session->agent, "%s", verb), verb);

	if (!reply || !line_number(reply, "error", 0))
		return reply;
	text_add(&session->error, "the agent's call '%s' failed: %s", verb,
		 strerror((int)line_number(reply, "error", 0)));
	return NULL;
}

/* Returns whether a stall casts doubt on what was found. */
static bool play(struct runner *runner)
{
	struct session *session = &runner->session;

	runner->description = ask(session, "describe");
	if (runner->description && runner->scenario->needs & BIT(CAPABILITY_RESOURCES))
		runner->resources_at_start = ask(session, "resources");
	if (session_has_ended(session) || !session_start_probes(session))
		return false;
	session->longest_stall = 0;
	runner->result->completed = run_block(runner, &runner->scenario->body);
	if (session->agent.ping_pending)
		session->longest_stall =
			GREATER(session->longest_stall, session_now(session) - session->ping_due);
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
	result->message = worst->step ? text_format("%s:%zu: %s", worst->step->file,
						    worst->step->line, worst->detail)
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

static bool open_session(struct runner *runner, const struct target *target, uint64_t seed,
			 const char *capture_path)
{
	struct text *why = &runner->session.error;
	struct link *link = target->open(target, why);
	struct recorder *recorder = NULL;

	if (!link)
		return false;
	if (capture_path)
		recorder = recorder_open(capture_path, clock_read(CLOCK_REALTIME) - link->now(link),
					 why);
	if (why->len) {
		link->close(link);
		return false;
	}
	session_open(&runner->session, target, link, recorder, seed_for(runner->scenario, seed));
	runner_begin(runner);
	return true;
}

/* Returns 0, or -EAGAIN with an error verdict if a stall got in the way. */
static int attempt(struct result *result, const struct target *target, uint64_t seed,
		   const char *capture_path)
{
	struct runner *runner = alloc_zeroed(sizeof(*runner));
	struct session *session = &runner->session;
	bool doubt = false;

	runner->scenario = result->scenario;
	runner->result = result;
	if (open_session(runner, target, seed, capture_path)) {
		nsec_t origin = session_now(session);

		doubt = play(runner);
		result->device_seconds = (double)(session_now(session) - origin) / SEC;
		ladder_print(&result->ladder, runner, origin);
		runner->step = NULL;
		session_tear_down(session);
		session_close(session);
		text_add(&result->kernel_log, "%s", text_str(&session->kernel.log));
	}
	doubt = doubt && !session_has_ended(session);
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
	while (result->verdict == VERDICT_ERROR && result->finding_count)
		free(result->findings[--result->finding_count].detail);
	free_runner(runner);
	return doubt ? -EAGAIN : 0;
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
	if (result->message)
		result->verdict = VERDICT_SKIP;
	return result->message;
}

int run_scenario(const struct scenario *scenario, const struct target *target, uint64_t seed,
		 const char *capture_path, struct result *result)
{
	nsec_t start = clock_now();

	*result = (struct result){ .scenario = scenario };
	if (skip_if_unfit(result, target))
		return 0;
	/* A device that is not thrown away still remembers the last attempt's ids. */
	for (int attempts = 1;
	     attempt(result, target, seed + (uint64_t)(attempts - 1) * UINT32_MAX, capture_path) &&
	     attempts < ATTEMPTS;
	     attempts++) {
		result_free(result);
		result->scenario = scenario;
	}
	if (interrupt_signal()) {
		result_free(result);
		return -EINTR;
	}
	result->seconds = (double)(clock_now() - start) / SEC;
	return 0;
}
