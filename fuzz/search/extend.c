// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Most operations keep the state, so one input tries all up to the first that does not. */
#include "search/extend.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define MOST_NEW_STEPS 10
#define VARIATIONS 2
#define ODDS_OF_DEFAULTS 3
#define MOST_CRASHES 3 /* of an operation in a state */

static bool can_follow(const struct operation *operation)
{
	return operation->kind == OPERATION_SEND || operation->kind == OPERATION_WAIT ||
	       (operation->call && (operation->call->subject == CALL_CONNECTION ||
				    operation->call->subject == CALL_LISTENER));
}

/* Many calls do nothing without arguments, so a call gets those of a step that was kept. */
static struct input_step step_for(struct player *player, const struct operation *operation,
				  size_t conn)
{
	struct input_step step = { operation };
	struct entry entry;

	if (operation->kind == OPERATION_WAIT)
		input_set(&step, (struct setting){ operation->parameters,
						   operation->parameters->key.most });
	if (operation->call && operation->parameter_count &&
	    player_below(player, ODDS_OF_DEFAULTS) &&
	    queue_pick(player->queue, operation, &player->random, &entry))
		step = entry_step(&entry);
	step.conn = conn;
	return step;
}

static _Atomic uint8_t *crashes_of(struct player *player, const struct entry *entry,
				   const struct operation *operation)
{
	return queue_memory(player->queue, STAGE_EXTEND, entry->next_state, operation->code);
}

/* Returns how many of the operations it has tried in the entry's state. */
static size_t try_in_a_row(struct player *player, const struct entry *entry,
			   const struct input *base, const struct operation *const *operations,
			   size_t count, size_t conn)
{
	struct input input = *base;
	const struct feedback *feedback;
	size_t first = entry->step + 1, added = 0;

	count = MIN(count, MIN(MOST_NEW_STEPS, INPUT_MAX_STEPS - first));
	while (added < count && !(added && operation_destroys(operations[added - 1])))
		input.steps[input.count++] = step_for(player, operations[added++], conn);
	input_add_newcomer(&input);
	feedback = player->play(player->owner, &input, STAGE_EXTEND);
	/* A crash may be the first one's, and must not hide the others. */
	if (!feedback && added == 1)
		++*crashes_of(player, entry, operations[0]);
	if (!feedback)
		return added > 1 ? try_in_a_row(player, entry, base, operations, added / 2, conn)
				 : 1;
	for (size_t i = 0; i < added; i++)
		if (feedback->steps[first + i].next_state != feedback->steps[first + i].state)
			return i + 1;
	return added;
}

static void try_all(struct player *player, const struct entry *entry, const struct input *base,
		    size_t conn)
{
	const struct operations *all = dialect_operations(base->dialect);
	const struct operation **shuffled = alloc_zeroed(all->count * sizeof(void *));
	size_t count = 0;

	for (const struct operation *each = all->list; each < all->list + all->count; each++) {
		size_t place = player_below(player, count + 1);
		uint8_t crashes = *crashes_of(player, entry, each);

		/* Finding a known crash again among others takes several restarts. */
		if (crashes && crashes < MOST_CRASHES)
			try_in_a_row(player, entry, base, &each, 1, conn);
		if (crashes || !can_follow(each))
			continue;
		shuffled[count++] = shuffled[place];
		shuffled[place] = each;
	}
	for (size_t done = 0; done < count;)
		done += try_in_a_row(player, entry, base, shuffled + done, count - done, conn);
	free(shuffled);
}

/* The last few operations again, in other forms and another order. They share their data. */
static void try_variations(struct player *player, const struct input *base)
{
	struct input input = *base;

	for (size_t left = MOST_NEW_STEPS; left; left--) {
		const struct input_step *model =
			&base->steps[base->count - 1 - player_below(player, MIN(base->count, 3))];
		struct input_step step = step_for(player, model->operation, model->conn);

		if (can_follow(model->operation))
			input_insert_step(&input, input.count, &step);
	}
	player->play(player->owner, &input, STAGE_EXTEND);
}

void extend_step(struct player *player, const struct entry *entry, const struct input *input)
{
	struct input base = *input;
	size_t conn = input->steps[entry->step].conn, other = entry->step;

	/* If the teardown crashes by itself, that is no operation's doing. */
	base.count = entry->step + 1;
	if (base.count == INPUT_MAX_STEPS || !player->play(player->owner, &base, STAGE_EXTEND))
		return;
	try_all(player, entry, &base, conn);
	for (int i = 0; i < VARIATIONS && !input_has(&base, operation_injects_fault); i++)
		try_variations(player, &base);
	/* If the new code has taken two connections, the earlier one goes on too. */
	while (other &&
	       (base.steps[other].conn == conn || !can_follow(base.steps[other].operation)))
		other--;
	if (other)
		try_all(player, entry, &base, base.steps[other].conn);
}
