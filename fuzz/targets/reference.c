// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "targets/reference.h"

#include <stdio.h>
#include <stdlib.h>

#include "exec/ladder.h"
#include "exec/run.h"
#include "input/print.h"
#include "model/model.h"
#include "script/parse.h"

#define DEFAULT_SEED 1

static _Noreturn void fail(const struct input *input, const char *message)
{
	struct text scenario = { 0 };

	input_print_header(&scenario, input);
	input_print_steps(&scenario, input);
	fprintf(stderr, "%s\n%s", message, text_str(&scenario));
	abort();
}

static void print_trace(const struct result *result)
{
	struct text trace = { 0 };

	ladder_print(&trace, result->ladder, 0, SIZE_MAX);
	printf("verdict %s\n%s", verdict_name(result->verdict), text_str(&trace));
	text_free(&trace);
}

void reference_run(enum wire_protocol protocol, const uint8_t *bytes, size_t len)
{
	static struct input input;
	bool traces = getenv("RDMADRILL_TRACE");
	struct scenario *scenario;
	struct result result;
	struct target model;
	struct error error;

	if (input_decode(&input, bytes, len) ||
	    (input.dialect == DIALECT_IWARP) != (protocol == WIRE_IWARP))
		return;
	if (input_to_scenario(&input, &scenario, &error))
		fail(&input, error.message);
	model = target_model_for(scenario->protocols, scenario->needs);
	run_attempt(scenario,
		    &(struct run_setup){ &model, DEFAULT_SEED, .skips_evidence = !traces },
		    &result);
	if (traces)
		print_trace(&result);
	if (result.verdict >= VERDICT_FAIL && result.verdict != VERDICT_SKIP)
		fail(&input, result.message);
	result_free(&result);
	scenario_free(scenario);
}
