/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * Random search over sequences. It starts from a rare step, and goes on with steps that have done
 * something in the state that the connection is in by then.
 */

#include "search/player.h"

/* Plays one input, unless the queue is empty. */
void splice_once(struct player *player);
