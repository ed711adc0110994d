// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "search/trim.h"

struct trimming {
	struct player *player;
	const struct entry *entry;
	struct input kept, tried;
	size_t step;
};

/* Keeps the input that was tried, if the feature comes again in the step at @index. */
static bool try_instead(struct trimming *t, size_t index)
{
	const struct feedback *feedback = t->player->play(t->player->owner, &t->tried, STAGE_TRIM);
	const struct step_feedback *step = feedback ? &feedback->steps[index] : NULL;
	/* The last step answers for the teardown too. */
	bool recurs = step && step->state == t->entry->state &&
		      (entry_recurs(t->entry, step) ||
		       (index + 1 == t->tried.count && entry_recurs(t->entry, step + 1)));

	if (recurs) {
		t->kept = t->tried;
		t->step = index;
	}
	t->tried = t->kept;
	return recurs;
}

/* Bytes stay, since random ones are what a comparison can be matched with. */
static void trim_settings(struct trimming *t, size_t first, size_t count)
{
	struct input_step *step = &t->tried.steps[t->step];
	size_t before = step->count;

	for (size_t i = first + count; i-- > first;)
		if (step->settings[i].parameter->key.kind != VALUE_BYTES)
			input_unset(step, i);
	if (step->count == before || try_instead(t, t->step) || count == 1)
		return;
	trim_settings(t, first + count / 2, count - count / 2);
	trim_settings(t, first, count / 2);
}

void trim_entry(struct player *player, struct entry *entry, const struct entry *copy,
		const struct input *input)
{
	struct trimming t = { player, copy, *input, *input, copy->step };

	/* An earlier input's timer may have brought the feature. */
	if (!try_instead(&t, t.step)) {
		queue_drop_stages(player->queue, entry);
		return;
	}
	trim_settings(&t, 0, input->steps[t.step].count);
	for (size_t i = t.step; i--;) {
		input_remove_step(&t.tried, i);
		try_instead(&t, t.step - 1);
	}
	queue_replace_input(player->queue, entry, &t.kept, t.step);
}
