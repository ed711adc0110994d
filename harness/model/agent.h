/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The agent protocol, spoken for the reference. */

#include "model/ids.h"

/* Carries out one line, and adds the reply to the output. */
void model_agent_call(struct model_agent *agent, const char *chars);
void model_agent_free(struct model_agent *agent);
