/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What the terminal shows at the end of a campaign. */

#include "syntax/json.h"

/* @replay is the command that runs a scenario on the same target. */
void summary_print(const json_t *stats, const char *directory, const char *replay);
