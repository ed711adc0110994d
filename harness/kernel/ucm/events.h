/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* ib_cm's events, queued until user space reads them, and the ids that they are about. */

#include "ucm.h"

int ucm_on_cm_event(struct ib_cm_id *cm, const struct ib_cm_event *event);
int ucm_give_handle(struct ucm_id *id);

/* Returns -EAGAIN if there is none. */
int ucm_read_event(struct ucm_file *file, const struct ucm_get_event *command);

/* Also destroys the requests of a listener that have not been read. */
void ucm_destroy_id(struct ucm_id *id);
