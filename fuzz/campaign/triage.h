/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * From a signature to a finding: the fewest inputs and steps that show it, confirmed by a run.
 * Signatures wait in files, so a campaign that is killed takes them up again.
 */

#include "campaign/minimise.h"

/* Counts the executor's signatures. Returns whether any of them now waits for triage. */
bool triage_submit(struct campaign *campaign, const struct executor *executor,
		   const struct history *suspects, bool late);

/* Finds the signatures that an earlier start has left waiting. */
int triage_resume(struct campaign *campaign, struct error *error);

/* Returns false if no signature waits. */
bool triage_next(struct campaign *campaign);
