/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The reference's events, as the agent's lines. */

#include "model/ids.h"

/* Also ends the synchronous calls whose event has come. */
void model_events_report(struct model_agent *agent);
