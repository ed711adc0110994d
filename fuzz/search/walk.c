// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A step may leave something behind that only a much later one trips over, with no new coverage
 * in between. So a walk packs many steps that keep the state between those that change it.
 */
#include "search/walk.h"

#include <math.h>

#define DAMPING 0.7
#define MOST_TRANSITIONS 7
#define MOST_TURNS 5 /* that an ending takes from a state */
#define LEAST_SEED_RUNS 2
#define MOST_STAYS 3 /* in a row */

struct wanted {
	const struct queue *queue;
	uint32_t state;
	const struct operation *operation;
	const struct operation *taken[MOST_TURNS];
};

/* The seeds show the usual path. Rare turns get more than their share. */
static double likelihood(const struct entry *entry, const struct wanted *wanted)
{
	return entry->is_plain && entry->is_transition && entry->next_state != entry->state
		       ? pow(entry_seed_runs(wanted->queue, entry) + 0.1, DAMPING)
		       : 0;
}

static double as_start(const struct entry *entry, const void *wanted)
{
	return entry->step <= 1 ? likelihood(entry, wanted) : 0;
}

static double as_transition(const struct entry *entry, const void *wanted)
{
	return entry->state == ((const struct wanted *)wanted)->state ? likelihood(entry, wanted)
								      : 0;
}

static double as_stay(const struct entry *entry, const void *wanted)
{
	return entry->is_plain && entry->state == ((const struct wanted *)wanted)->state &&
	       entry->next_state == entry->state && !operation_destroys(entry->operation);
}

static double as_variant(const struct entry *entry, const void *wanted)
{
	return entry->is_plain && entry->operation == ((const struct wanted *)wanted)->operation;
}

static void add_step_of(struct input *input, const struct entry *entry)
{
	struct input_step step = entry_step(entry);

	step.conn = input->steps[input->count - 1].conn;
	input_insert_step(input, input->count, &step);
}

static bool append(struct player *player, struct input *input, entry_weight *weight,
		   struct wanted *wanted)
{
	struct entry entry;

	if (!queue_pick_by(player->queue, weight, wanted, &player->random, &entry))
		return false;
	wanted->state = entry.next_state;
	wanted->operation = entry.operation;
	/* A state has one entry for each answer, though a call has many ways to get it. */
	if (entry.operation->call && !player_below(player, weight == as_stay ? 2 : 4))
		queue_pick_by(player->queue, as_variant, wanted, &player->random, &entry);
	add_step_of(input, &entry);
	return true;
}

void walk_once(struct player *player)
{
	struct wanted wanted = { player->queue };
	size_t transitions = 0;
	struct input input;
	struct entry start;

	if (!queue_pick_by(player->queue, as_start, &wanted, &player->random, &start))
		return;
	input_decode(&input, start.bytes, start.len);
	input.count = start.step + 1;
	wanted.state = start.next_state;
	do {
		for (size_t left = player_below(player, MOST_STAYS + 1); left; left--)
			append(player, &input, as_stay, &wanted);
	} while (transitions++ < MOST_TRANSITIONS &&
		 append(player, &input, as_transition, &wanted));
	player->play(player->owner, &input, STAGE_WALK);
}

static double as_late_message(const struct entry *entry, const void *wanted)
{
	return entry->is_seed && entry->is_transition && entry->operation->kind == OPERATION_SEND &&
	       entry->state == ((const struct wanted *)wanted)->state &&
	       entry->next_state == entry->state && !entry->has_effect;
}

/* The power makes the draw all but a choice of the commonest. */
static double as_turn(const struct entry *entry, const void *owner)
{
	const struct wanted *wanted = owner;
	uint32_t runs = entry_seed_runs(wanted->queue, entry);

	if (!as_transition(entry, wanted) || runs < LEAST_SEED_RUNS)
		return 0;
	for (size_t i = 0; i < MOST_TURNS; i++)
		if (wanted->taken[i] == entry->operation)
			return 0;
	return pow(runs, 4);
}

/* Each of the usual operations of a state, once. */
static bool next_turn(struct player *player, struct wanted *wanted, size_t index,
		      struct entry *turn)
{
	if (index == MOST_TURNS ||
	    !queue_pick_by(player->queue, as_turn, wanted, &player->random, turn))
		return false;
	wanted->taken[index] = turn->operation;
	return true;
}

void walk_endings(struct player *player, const struct entry *entry, const struct input *base)
{
	struct wanted first = { player->queue, entry->next_state };
	struct entry turn, last;

	/* The seeds have been there. */
	if (entry->is_seed && entry_is_usual(player->queue, entry))
		return;
	for (size_t i = 0; next_turn(player, &first, i, &turn); i++) {
		struct wanted second = { player->queue, turn.next_state };

		for (size_t k = 0; next_turn(player, &second, k, &last); k++) {
			struct wanted wanted = { player->queue, entry->next_state };
			struct input input = *base;

			input.count = entry->step + 1;
			for (size_t left = player_below(player, MOST_STAYS + 1); left; left--)
				append(player, &input, as_late_message, &wanted);
			add_step_of(&input, &turn);
			add_step_of(&input, &last);
			wanted.state = last.next_state;
			append(player, &input, as_transition, &wanted);
			player->play(player->owner, &input, STAGE_ENDINGS);
		}
	}
}
