/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* From the operands of a command to parsed scenarios with ids. */

#include "cli/options.h"
#include "script/scenario.h"

struct selection {
	struct scenario **scenarios;
	size_t count;
};

/* Parses what the operands name, or else the suite, and prints every mistake. */
enum exit_status selection_load(struct selection *selection, const struct options *options,
				bool with_slow);
void selection_free(struct selection *selection);
