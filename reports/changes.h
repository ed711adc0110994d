/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The lines of --source that have changed, and which of them a scenario has run through. */

#include "agent/line.h"
#include "exec/result.h"
#include "instruments/coverage.h"

/* What a result's "changed_lines" has for each line, behind the name of the list and a colon. */
enum line_mark {
	LINE_NOT_REACHED = '0',
	LINE_REACHED = '1',
	LINE_UNDECIDED = '?',
};

struct changes {
	json_t *described; /* as results.json has them; null if the facts say nothing of changes */
	json_t *sites;	   /* for each of its lines */
};

/* From the facts of scripts/changes.sh. */
void changes_read(struct changes *changes, const struct line *facts, size_t count);

/* Gives @result its "changed_lines". @counts says how often it has passed each site. */
void changes_mark(const struct changes *changes, const uint8_t *counts, struct result *result);
/* Puts the functions that have changed in focus. */
void changes_focus(const struct changes *changes, struct coverage *coverage);
void changes_free(struct changes *changes);
