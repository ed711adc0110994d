/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The libibcm calls of agent/calls.def, made on the reference. Keys are named like fields. */

#include "model/ids.h"

extern const struct model_command model_libibcm_commands[];

/* From now on the agent drives the InfiniBand CM directly, and reports that CM's events. */
void model_libibcm_start(struct model_agent *agent);
