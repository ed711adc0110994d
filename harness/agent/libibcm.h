/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The libibcm back end: its device, its ids and its events. It needs WITH_LIBIBCM. */

#include <infiniband/verbs.h>

#include "request.h"

/* Returns 0, or a negative errno if the device has no ucm. */
int libibcm_open(struct ibv_context *verbs);
/* Makes any libibcm call of calls.def. Returns -EOPNOTSUPP for another command. */
command_handler libibcm_run;
void libibcm_destroy_all(void);
void libibcm_report_events(void);
