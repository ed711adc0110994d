/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Comparing what happened with what a step expects, and saying how they differ. */

#include "exec/runner.h"

/* If a value cannot be computed, the scenario has ended. */
enum match {
	MATCHED,
	EXCUSED, /* only values differ that the application of a device without an agent chooses */
	MISMATCHED,
	UNCOMPUTABLE
};

/* Both add a mismatch to @detail. */
enum match match_term(struct runner *runner, const struct term *term, const struct value *actual,
		      struct text *detail);
enum match match_record(struct runner *runner, const struct step *step, const struct record *record,
			struct text *detail);
/* After EXCUSED: the scenario can no longer pass. */
void match_excuse(struct runner *runner, const struct step *step, const char *detail);
/* Reports a mismatch and lets the scenario go on. */
bool judge_record(struct runner *runner, const struct step *step, const struct record *record);
