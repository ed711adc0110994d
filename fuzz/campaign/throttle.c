// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/throttle.h"

#include "base/minmax.h"

/* Known crashes get a tenth of the time, and may run this far ahead of it. */
#define OTHERS_PER_CRASH_TIME 9
#define CREDIT (5 * SEC)
/* The deeper the debt, the lower the odds of a crash that hold an input back. */
#define DEBT_PER_ODDS SEC
#define MOST_FEATURES (INPUT_MAX_STEPS * (3 + 2 * INPUT_MAX_SETTINGS) + 2 * INPUT_CONNS)

struct features {
	uint16_t list[MOST_FEATURES];
	size_t count;
};

static void add(struct features *features, uint64_t value)
{
	features->list[features->count++] = random_next(&value) % THROTTLE_FEATURES;
}

/* A connection's last one to three operations at each step and at its end, and each setting. */
static void list_features(const struct input *input, struct features *features)
{
	uint64_t operations[INPUT_CONNS] = { 0 };

	features->count = 0;
	for (const struct input_step *step = input->steps; step < input->steps + input->count;
	     step++) {
		uint64_t recent = operations[step->conn] =
			operations[step->conn] << 16 | step->operation->code;

		add(features, (uint16_t)recent);
		add(features, (uint32_t)recent | (uint64_t)1 << 60);
		add(features, recent << 16 | 1);
		for (const struct setting *each = step->settings;
		     each < step->settings + step->count; each++) {
			uint64_t named = (uint64_t)step->operation->code << 48 |
					 (uint64_t)each->parameter->code << 32;
			uint64_t size =
				each->parameter->key.kind == VALUE_BYTES ? each->len : each->number;

			add(features, named | 2);
			add(features, named | (size ? 67 - __builtin_clzll(size) : 3));
		}
	}
	for (size_t conn = 0; conn < INPUT_CONNS; conn++) {
		add(features, operations[conn] << 48 | 100);
		add(features, operations[conn] << 32 | 101);
	}
}

bool throttle_holds_back(const struct crash_throttle *throttle, const struct input *input)
{
	nsec_t odds = (throttle->debt - CREDIT) / DEBT_PER_ODDS + 3;
	struct features features;

	if (throttle->debt <= CREDIT)
		return false;
	list_features(input, &features);
	for (size_t i = 0; i < features.count; i++)
		if (throttle->crashes[features.list[i]] * MIN(odds, 20) >
		    throttle->runs[features.list[i]] + 1)
			return true;
	return false;
}

void throttle_charge(struct crash_throttle *throttle, nsec_t time, bool lost)
{
	throttle->debt = MAX(0, throttle->debt + (lost ? time : -time / OTHERS_PER_CRASH_TIME));
}

void throttle_learn(struct crash_throttle *throttle, const struct input *input, bool crashed)
{
	struct features features;

	list_features(input, &features);
	for (size_t i = 0; i < features.count; i++) {
		uint16_t *runs = &throttle->runs[features.list[i]],
			 *crashes = &throttle->crashes[features.list[i]];

		*crashes += crashed;
		if (++*runs == UINT16_MAX) {
			*runs /= 2;
			*crashes /= 2;
		}
	}
}
