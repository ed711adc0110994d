/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What a stage works with. */

#include "search/queue.h"

struct player {
	/*
	 * Runs the input, and has the queue learn from it. Returns null if it has crashed the
	 * device, or if the campaign is over. The feedback lasts until the next call.
	 */
	const struct feedback *(*play)(void *owner, const struct input *input, enum stage stage);
	void *owner;
	struct queue *queue;
	uint64_t random;
};

static inline size_t player_below(struct player *player, size_t limit)
{
	return limit ? random_next(&player->random) % limit : 0;
}
