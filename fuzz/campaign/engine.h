/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The engines' command lines. Their jobs share a corpus in the way that each engine has. */

#include "campaign/campaign.h"

/* Returns the process id or a negative errno. */
pid_t engine_start(const struct campaign *campaign, unsigned int number, int socket, int output);
