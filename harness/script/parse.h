/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The scenario parser. After a failure *@scenario is null, and @error points at the mistake. */

#include "script/scenario.h"

int scenario_parse(const char *path, const char *id, struct scenario **scenario,
		   struct error *error);

/* Reads each file, the first included, from where @locate says. */
int scenario_parse_copy(const char *path, const char *id, source_locator *locate, const void *owner,
			struct scenario **scenario, struct error *error);
int scenario_parse_text(const char *text, const char *id, struct scenario **scenario,
			struct error *error);
