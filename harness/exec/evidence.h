/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What a run notes to explain its result. No verdict depends on it. See docs/results.md. */

#include "exec/runner.h"

/* Notes the step and the trace entry at which a finding was made. Either may be null. */
void evidence_place(struct runner *runner, struct finding *finding, const struct step *step);
void evidence_compare(struct runner *runner, const char *field, const char *expected,
		      const struct value *actual, bool met);
void evidence_margin(struct runner *runner, struct margin *margin, nsec_t time);
void evidence_answer(struct runner *runner, const char *name, const char *seen, const char *usual,
		     bool allowed);
/* After the last step. The ladder's times count from @origin. */
void evidence_conclude(struct runner *runner, nsec_t origin);
