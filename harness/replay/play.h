/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * Playing a tape to the runner, with no device. What the tape says was sent counts, and what the
 * tester composes today does not, so a tape stays valid when the tester changes.
 */

#include "replay/tape.h"
#include "target/lines.h"
#include "tester/recording.h"

struct tape_player {
	struct target target; /* its link plays the tape */
	struct error error;   /* why the tape is not one of this scenario */

	const struct tape *tape;
	size_t next; /* entry */
	nsec_t now;
	struct link link;
	struct recording sent;
	struct recorded_call *calls;
	size_t call_count, first_call_ahead;
	struct lines from_agent;
	struct text own_replies;
};

void tape_play(struct tape_player *player, const struct tape *tape);
/* Frees the player. Returns 0 if the scenario has run as the tape has it, or else -EPROTO. */
int tape_stop(struct tape_player *player, struct error *error);
