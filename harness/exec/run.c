// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/run.h"

#include <errno.h>

#include "exec/exec.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "replay/record.h"

/* Scenarios get different ids and ports, which do not depend on what else is in the run. */
static uint64_t seed_for(const struct scenario *scenario, uint64_t seed)
{
	for (const char *c = scenario->id; *c; c++)
		seed = random_next(&seed) ^ (unsigned char)*c;
	return random_next(&seed);
}

bool run_attempt(const struct scenario *scenario, const struct run_setup *setup,
		 struct result *result)
{
	struct exec exec = { setup->target,
			     { setup->capture_path, setup->skips_evidence,
			       .known_hangs = setup->known_hangs, .coverage = setup->coverage,
			       .failing_allocation = setup->failing_allocation } };
	struct tape_recorder tape = { 0 };

	if (setup->taped) {
		tape_record(&tape, setup->target, setup->seed, setup->known_hangs);
		exec.target = &tape.target;
	}
	exec_scenario(&exec, scenario, seed_for(scenario, setup->seed), result);
	result->tape = tape.lines;
	return exec.stalled;
}

int run_scenario(const struct scenario *scenario, const struct run_setup *setup,
		 struct result *result)
{
	struct run_setup next = *setup;
	nsec_t start = clock_now();

	for (int attempts = 1; run_attempt(scenario, &next, result) &&
			       attempts < EXEC_MAX_ATTEMPTS && !interrupt_signal();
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
