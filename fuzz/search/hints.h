/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Where a driver has compared a value of the input, tries what it was compared with. */

#include "search/queue.h"

/* Adds the new inputs to the queue's hints. */
void hints_derive(struct queue *queue, const struct input *input, const struct feedback *feedback);
