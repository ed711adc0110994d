// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "search/splice.h"

#include "base/minmax.h"
#include "input/mutate.h"
#include "search/faults.h"

#define MOST_NEW_STEPS 6
#define USUAL_POINTS 400
#define USUAL_ALLOCATIONS 16
#define LONGEST_WAIT_BITS 17

struct splicing {
	struct player *player;
	struct input input;
	size_t step; /* the one that it has started from */
};

static bool one_in(struct splicing *s, size_t odds)
{
	return !player_below(s->player, odds);
}

static void insert_on(struct splicing *s, size_t index, const struct input_step *step, size_t conn)
{
	struct input_step copy = *step;

	copy.conn = conn;
	input_insert_step(&s->input, index, &copy);
}

static void insert_wait(struct splicing *s, size_t index, size_t conn)
{
	struct input_step wait = { operation_find(s->input.dialect, name_code("wait")) };

	input_set(&wait,
		  (struct setting){ wait.operation->parameters,
				    BIT(LONGEST_WAIT_BITS - player_below(s->player, 6)) - 1 });
	insert_on(s, index, &wait, conn);
}

/* Returns the state behind the new step. */
static uint32_t insert_plausible(struct splicing *s, size_t index, size_t conn, uint32_t state,
				 bool may_change_state)
{
	struct queue *queue = s->player->queue;
	uint64_t *random = &s->player->random;
	struct input_step step;
	struct entry entry;

	if (one_in(s, 12)) {
		insert_wait(s, index, conn);
		return state;
	}
	/* A duplicate or a late message, or a call that is made twice. */
	if (index && one_in(s, 8)) {
		insert_on(s, index,
			  &s->input.steps[index - 1 - player_below(s->player, MIN(index, 3))],
			  conn);
		return state;
	}
	if (one_in(s, 12) ? !queue_pick(queue, NULL, random, &entry)
			  : !queue_pick_in_state(queue, state, may_change_state && !one_in(s, 3),
						 random, &entry))
		return state;
	step = entry_step(&entry);
	insert_on(s, index, &step, conn);
	return entry.state == state ? entry.next_state : state;
}

/* Puts the step's settings on the same operation in another input, and so in another state. */
static void graft(struct splicing *s, struct entry *entry)
{
	const struct input_step step = s->input.steps[entry->step];
	struct entry host;

	if (!queue_pick(s->player->queue, entry->operation, &s->player->random, &host))
		return;
	input_decode(&s->input, host.bytes, host.len);
	*entry = host;
	for (size_t i = 0; i < step.count; i++)
		input_set(&s->input.steps[host.step], step.settings[i]);
}

/* Shuffles in another input, on other connections. Each keeps its order. */
static void interleave(struct splicing *s)
{
	size_t place = 0, shift = 1 + player_below(s->player, INPUT_CONNS - 1);
	struct entry entry;
	struct input other;

	if (!queue_pick(s->player->queue, NULL, &s->player->random, &entry))
		return;
	input_decode(&other, entry.bytes, entry.len);
	for (size_t i = 0; i <= entry.step; i++) {
		const struct input_step *step = &other.steps[i];

		/* Both then come to one listener. */
		if (operation_creates_listener(step->operation) && !one_in(s, 4))
			continue;
		place += player_below(s->player, 3);
		place = MIN(place, s->input.count);
		insert_on(s, place++, step, (step->conn + shift) % INPUT_CONNS);
	}
}

static void inject_fault(struct splicing *s)
{
	uint32_t stages = s->player->queue->stages;
	size_t index = s->step + player_below(s->player, s->input.count - s->step);

	if (stages & BIT(STAGE_RACES) && one_in(s, 6))
		faults_insert_preemption(
			&s->input, index,
			1 + player_below(s->player, 1 + player_below(s->player, USUAL_POINTS)));
	else if (stages & BIT(STAGE_ALLOCATIONS) && one_in(s, 12))
		faults_insert_failure(
			&s->input, index,
			1 + player_below(s->player,
					 1 + player_below(s->player, USUAL_ALLOCATIONS)));
}

void splice_once(struct player *player)
{
	struct splicing s = { player };
	uint8_t bytes[INPUT_MAX_SIZE];
	struct entry entry;
	uint32_t state;
	size_t conn, len;

	if (!queue_pick(player->queue, NULL, &player->random, &entry))
		return;
	input_decode(&s.input, entry.bytes, entry.len);
	if (one_in(&s, 6))
		graft(&s, &entry);
	s.step = entry.step;
	s.input.count = entry.step + 1;
	conn = s.input.steps[entry.step].conn;
	state = entry.next_state;
	for (size_t left = 1 + player_below(player, MOST_NEW_STEPS); left; left--)
		state = insert_plausible(&s, s.input.count, conn, state, true);
	if (one_in(&s, 4))
		insert_plausible(&s, entry.step, conn, entry.state, false);
	inject_fault(&s);
	if (one_in(&s, 6))
		interleave(&s);
	len = input_encode(&s.input, bytes, sizeof(bytes));
	if (one_in(&s, 3))
		len = input_mutate(bytes, len, sizeof(bytes), random_next(&player->random));
	input_decode(&s.input, bytes, len);
	player->play(player->owner, &s.input, STAGE_SPLICE);
}
