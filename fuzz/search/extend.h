/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Follows one step with each message and each call on its connection, and with a long wait. */

#include "search/player.h"

void extend_step(struct player *player, const struct entry *entry, const struct input *input);
