/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Sorting the agent's events by connection. */

#include "exec/runner.h"

/* From now on, the events of this id of the device belong to the tester's connection @conn. */
void events_add_route(struct runner *runner, int64_t id, int conn);
/* For the session. @owner is the runner. */
void events_take(void *owner, const struct line *event);
