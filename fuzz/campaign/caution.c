// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/caution.h"

/* Known crashes get a tenth of the time, and may run this far ahead of it. */
#define OTHERS_PER_CRASH_TIME 9
#define CREDIT (5 * SEC)
/* The deeper the debt, the lower the odds of a crash that hold an input back. */
#define DEBT_PER_ODDS SEC
#define MOST_TRAITS (INPUT_MAX_STEPS * (3 + 2 * INPUT_MAX_SETTINGS) + 2 * INPUT_CONNS)

struct traits {
	uint16_t list[MOST_TRAITS];
	size_t count;
};

static void add(struct traits *traits, uint64_t value)
{
	traits->list[traits->count++] = random_next(&value) % CAUTION_TRAITS;
}

/* A connection's last one to three verbs at each step and at its end, and each setting. */
static void list_traits(const struct input *input, struct traits *traits)
{
	uint64_t verbs[INPUT_CONNS] = { 0 };

	traits->count = 0;
	for (const struct input_step *step = input->steps; step < input->steps + input->count;
	     step++) {
		uint64_t recent = verbs[step->conn] = verbs[step->conn] << 16 | step->verb->code;

		add(traits, (uint16_t)recent);
		add(traits, (uint32_t)recent | (uint64_t)1 << 60);
		add(traits, recent << 16 | 1);
		for (const struct setting *each = step->settings;
		     each < step->settings + step->count; each++) {
			uint64_t named =
				(uint64_t)step->verb->code << 48 | (uint64_t)each->slot->code << 32;
			uint64_t size =
				each->slot->key.kind == VALUE_BYTES ? each->len : each->number;

			add(traits, named | 2);
			add(traits, named | (size ? 67 - __builtin_clzll(size) : 3));
		}
	}
	for (size_t conn = 0; conn < INPUT_CONNS; conn++) {
		add(traits, verbs[conn] << 48 | 100);
		add(traits, verbs[conn] << 32 | 101);
	}
}

bool caution_holds_back(const struct caution *caution, const struct input *input)
{
	nsec_t odds = (caution->debt - CREDIT) / DEBT_PER_ODDS + 3;
	struct traits traits;

	if (caution->debt <= CREDIT)
		return false;
	list_traits(input, &traits);
	for (size_t i = 0; i < traits.count; i++)
		if (caution->crashes[traits.list[i]] * LESSER(odds, 20) >
		    caution->runs[traits.list[i]] + 1)
			return true;
	return false;
}

void caution_charge(struct caution *caution, nsec_t time, bool lost)
{
	caution->debt = GREATER(0, caution->debt + (lost ? time : -time / OTHERS_PER_CRASH_TIME));
}

void caution_learn(struct caution *caution, const struct input *input, bool crashed)
{
	struct traits traits;

	list_traits(input, &traits);
	for (size_t i = 0; i < traits.count; i++) {
		uint16_t *runs = &caution->runs[traits.list[i]],
			 *crashes = &caution->crashes[traits.list[i]];

		*crashes += crashed;
		if (++*runs == UINT16_MAX) {
			*runs /= 2;
			*crashes /= 2;
		}
	}
}
