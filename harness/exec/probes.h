/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Collects what the agent's probes have seen of an iWARP driver, for the audit. */

#include "agent/line.h"
#include "iwarp/audit.h"

struct probes {
	struct iwcm_probe *list;
	size_t count;
};

/* Takes a `probe` line. Beyond a limit, it notes only that records were lost. */
void probes_add(struct probes *probes, const struct line *line);
