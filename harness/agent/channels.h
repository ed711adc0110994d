/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The event channels on which the agent keeps its ids. */

#include <rdma/rdma_cma.h>

#include "call.h"

/* The entry for CHANNEL_NONE is null. */
extern struct rdma_event_channel *channels[CHANNEL_NONE + 1];
/* Set once an id is on the second channel. */
extern bool channels_use_second;

int channels_open(void);
/* Puts a new file in each channel's place. The caller closes the old ones, which may block. */
int channels_renew(int old_fds[CHANNEL_NONE]);
