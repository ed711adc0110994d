/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Starts libFuzzer or AFL++, and hands its inputs to a worker. */

#include "campaign/campaign.h"

/* Returns once the campaign is over, or the engine has ended. */
void engine_run(struct campaign *campaign, unsigned int number);
