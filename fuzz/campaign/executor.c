// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/executor.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "input/print.h"
#include "script/parse.h"

static void start_step(void *owner, struct session *session)
{
	struct executor *executor = owner;

	if (executor->input)
		feedback_start_step(&executor->feedback, session);
}

static void take_feedback(void *owner, struct session *session)
{
	struct executor *executor = owner;
	const struct trace *trace = &session->tester.trace;

	/* Any host's TCP sends a RST, so that shows nothing of the device. */
	for (size_t i = 0; i < trace->count && !executor->has_heard_device; i++)
		executor->has_heard_device = trace->entries[i].kind == TRACE_FROM_DEVICE &&
					     trace->entries[i].msg->type != WIRE_RST;
	if (executor->input)
		feedback_finish(&executor->feedback, session, executor->input);
}

struct executor *executor_new(const struct target *target, enum feedback_source source,
			      uint64_t seed)
{
	struct executor *executor = alloc_zeroed(sizeof(*executor));

	executor->known_hangs = json_object();
	executor->exec.target = target;
	executor->exec.policy =
		(struct exec_policy){ .skips_evidence = true,
				      .keeps_device = true,
				      .known_hangs = executor->known_hangs,
				      .observer = { start_step, take_feedback, executor } };
	executor->feedback.source = source;
	executor->random = seed;
	return executor;
}

/* Frees @result. */
static int take_result(struct executor *executor, struct result *result)
{
	signatures_clear(&executor->signatures);
	signatures_add_result(&executor->signatures, result);
	if (result->hang && executor->is_known &&
	    executor->is_known(executor->owner, executor->signatures.list->name))
		json_object_update(executor->known_hangs, result->hang);
	executor->lost_device = !executor->exec.runner && (result->verdict == VERDICT_CRASH ||
							   result->verdict == VERDICT_ERROR);
	executor->has_heard_device |= result->verdict == VERDICT_CRASH;
	executor->error.code = 0;
	if (result->verdict == VERDICT_ERROR)
		error_set(&executor->error, -EIO, "%s", result->message);
	fault_free(&executor->fault);
	executor->fault = result->fault;
	result->fault = (struct fault){ FAULT_NONE };
	result_free(result);
	return executor->error.code;
}

int executor_run(struct executor *executor, const struct scenario *scenario)
{
	struct result result;

	exec_scenario(&executor->exec, scenario, random_next(&executor->random), &result);
	return take_result(executor, &result);
}

int executor_run_input(struct executor *executor, const struct input *input)
{
	struct scenario *scenario;
	int err = input_to_scenario(input, &scenario, &executor->error);

	signatures_clear(&executor->signatures);
	feedback_clear(&executor->feedback);
	executor->lost_device = false;
	if (err)
		return err;
	executor->input = input;
	err = executor_run(executor, scenario);
	executor->input = NULL;
	scenario_free(scenario);
	return err;
}

int executor_check_leaks(struct executor *executor, nsec_t wait)
{
	struct result result;

	exec_check_leaks(&executor->exec, wait, &result);
	return take_result(executor, &result);
}

void executor_release(struct executor *executor)
{
	exec_release(&executor->exec);
}

void executor_free(struct executor *executor)
{
	executor_release(executor);
	json_decref(executor->known_hangs);
	signatures_clear(&executor->signatures);
	fault_free(&executor->fault);
	free(executor);
}
