/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Gives one step each edge value of each of its parameters, and each pair of values of its flags.
 */

#include "search/player.h"

void sweep_step(struct player *player, const struct entry *entry, const struct input *input);
