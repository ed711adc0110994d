/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What guides an engine: one count for each place in the drivers, or for each kind of reply. */

#include "exec/session.h"

enum feedback {
	FEEDBACK_COVERAGE,
	FEEDBACK_REPLIES,
	FEEDBACK_NONE,
};

/* Takes the counts of the scenario that the session has just run. Each is 0 or 1. */
void feedback_take(enum feedback feedback, struct session *session, uint8_t counts[COVERAGE_SIZE]);
