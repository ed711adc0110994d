/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The steps that wait for messages and events, or for there to be none. */

#include "exec/runner.h"

/* When a step that began to wait at @start gives up. Returns false once the scenario has ended. */
bool runner_deadline(struct runner *runner, const struct step *step, nsec_t start,
		     nsec_t *deadline);
/* The index of the step whose message or event is there, or -1 once the scenario has ended. */
int runner_choose(struct runner *runner, const struct step **steps, size_t count);
step_runner run_expect, run_quiet;
/* @is_usual says whether the outcome was the first that the step names. */
bool run_outcome(struct runner *runner, const struct step *step, bool *is_usual);
