/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* One job: it serves one engine, and owns the device on which the engine's inputs run. */

#include "campaign/campaign.h"

void worker_run(struct campaign *campaign, unsigned int number);
