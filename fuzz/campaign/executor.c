// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/executor.h"

#include <errno.h>

#include "input/print.h"
#include "script/parse.h"

static void take_feedback(void *owner, struct session *session)
{
	struct executor *executor = owner;
	const struct trace *trace = &session->tester.trace;

	/* Any host's TCP sends a RST, so that shows nothing of the device. */
	for (size_t i = 0; i < trace->count && !executor->has_heard_device; i++)
		executor->has_heard_device = trace->entries[i].kind == TRACE_FROM_DEVICE &&
					     trace->entries[i].msg->type != WIRE_RST;
	feedback_take(executor->feedback, session, executor->counts);
}

void executor_init(struct executor *executor, const struct target *target, enum feedback feedback,
		   uint64_t seed)
{
	json_t *known_hangs = json_object();
	const struct exec_policy policy = { .skips_evidence = true,
					    .keeps_device = true,
					    .known_hangs = known_hangs,
					    .after_teardown = take_feedback,
					    .owner = executor };

	*executor = (struct executor){ { target, policy }, feedback, seed, known_hangs };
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
	result_free(result);
	return executor->error.code;
}

int executor_run(struct executor *executor, const struct scenario *scenario)
{
	struct result result;

	memset(executor->counts, 0, sizeof(executor->counts));
	exec_scenario(&executor->exec, scenario, random_next(&executor->random), &result);
	return take_result(executor, &result);
}

int executor_run_input(struct executor *executor, const struct input *input)
{
	struct scenario *scenario;
	int err = input_to_scenario(input, &scenario, &executor->error);

	signatures_clear(&executor->signatures);
	if (err)
		return err;
	err = executor_run(executor, scenario);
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
}
