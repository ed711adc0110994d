/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The table of each rule's scenarios, as Markdown. */

#include "cli/selection.h"

/* Returns EXIT_FINDINGS if a rule has no scenario, and no stated reason for that. */
enum exit_status print_scenarios_by_rule(const struct selection *selection);
