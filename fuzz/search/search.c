// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "search/search.h"

#include "search/extend.h"
#include "search/faults.h"
#include "search/sweep.h"
#include "search/trim.h"
#include "search/walk.h"

uint32_t search_stages(const struct target *target, enum feedback_source source)
{
	uint32_t stages =
		BIT(STAGE_TRIM) | BIT(STAGE_SWEEP) | BIT(STAGE_EXTEND) | BIT(STAGE_ENDINGS);

	if (target->lockstep && source == FEEDBACK_COVERAGE &&
	    dialect_of(target) != DIALECT_LIBIBCM)
		stages |= BIT(STAGE_ALLOCATIONS) | BIT(STAGE_RACES);
	return stages;
}

const char *search_stage_name(enum stage stage)
{
	static const char *const names[STAGE_COUNT] = { "seeds",       "comparisons", "trim",
							"allocations", "sweep",	      "extend",
							"races",       "endings",     "splice",
							"walk",	       "engine" };

	return names[stage];
}

static bool play_hint(struct player *player)
{
	struct input input;
	struct text hint;

	if (!queue_take_hint(player->queue, &hint))
		return false;
	if (!input_decode(&input, (const uint8_t *)hint.chars, hint.len))
		player->play(player->owner, &input, STAGE_HINT);
	text_free(&hint);
	return true;
}

bool search_work(struct player *player, bool for_seeds)
{
	struct entry copy, *entry;
	struct input input;
	enum stage stage;

	if (play_hint(player))
		return true;
	entry = queue_claim(player->queue, for_seeds, &stage, &copy);
	if (!entry)
		return false;
	input_decode(&input, copy.bytes, copy.len);
	if (stage == STAGE_TRIM)
		trim_entry(player, entry, &copy, &input);
	else if (stage == STAGE_ALLOCATIONS)
		faults_fail_allocations(player, &copy, &input);
	else if (stage == STAGE_SWEEP)
		sweep_step(player, &copy, &input);
	else if (stage == STAGE_EXTEND)
		extend_step(player, &copy, &input);
	else if (stage == STAGE_ENDINGS)
		walk_endings(player, &copy, &input);
	else
		faults_race(player, &copy, &input);
	return true;
}
