/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Reports the events of all ids, and the Sends that arrive on their QPs. */

#include <rdma/rdma_cma.h>

int events_start(void);
void events_drain(void);
/* The same, for events that have come without a wake-up. The caller holds poller_lock. */
void events_read_channels(void);
void events_report(const struct rdma_cm_event *event);
