/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The other stages run an input many times, so it first loses what its new feature does not need.
 */

#include "search/player.h"

void trim_entry(struct player *player, struct entry *entry, const struct entry *copy,
		const struct input *input);
