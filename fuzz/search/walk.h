/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "search/player.h"

/* Plays one connection from its start to its end, on a random path through the known states. */
void walk_once(struct player *player);
/* Follows the step with each pair of the usual transitions. */
void walk_endings(struct player *player, const struct entry *entry, const struct input *base);
