/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Plays one scenario after another on the same device, and takes a fresh one only when it must. */

#include "campaign/signature.h"
#include "exec/runner.h"
#include "input/input.h"

enum feedback {
	FEEDBACK_COVERAGE,
	FEEDBACK_REPLIES,
	FEEDBACK_NONE,
};

/* Set the first three, the next two or neither, and zero the rest. */
struct player {
	const struct target *target;
	enum feedback feedback;
	uint64_t random;
	/* A hang that is known need not be waited out. */
	bool (*is_known)(void *owner, const char *signature);
	void *owner;

	struct runner *runner; /* null until it has a device */
	struct line description;
	struct tester_past past;
	struct symptoms symptoms;      /* of the last call */
	uint8_t counts[COVERAGE_SIZE]; /* likewise, by the feedback */
	struct text error;	       /* why the last call has failed */
};

/* These return false if the harness or the link has failed, which says nothing of the device. */
bool player_play(struct player *player, const struct scenario *scenario);
bool player_play_input(struct player *player, const struct input *input);

/* Waits, and looks for leaks and damaged memory, where the target can. */
bool player_examine(struct player *player, nsec_t wait);

/* Lets go of the device. A symptom that ends a session has done so already. */
void player_drop(struct player *player);
void player_free(struct player *player);
