// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The mutator, as a library for AFL_CUSTOM_MUTATOR_LIBRARY. */
#include <stdlib.h>

#include "base/minmax.h"
#include "input/mutate.h"

struct mutator {
	uint64_t random;
	uint8_t out[INPUT_MAX_SIZE];
};

void *afl_custom_init(void *afl, unsigned int seed);
size_t afl_custom_fuzz(void *state, const uint8_t *bytes, size_t len, uint8_t **out,
		       const uint8_t *other, size_t other_len, size_t room);
void afl_custom_deinit(void *state);

void *afl_custom_init(void *afl, unsigned int seed)
{
	struct mutator *mutator = malloc(sizeof(*mutator));

	if (mutator)
		mutator->random = seed;
	return mutator;
}

size_t afl_custom_fuzz(void *state, const uint8_t *bytes, size_t len, uint8_t **out,
		       const uint8_t *other, size_t other_len, size_t room)
{
	struct mutator *mutator = state;
	uint64_t seed = random_next(&mutator->random);

	room = MIN(room, sizeof(mutator->out));
	len = MIN(len, room);
	*out = memcpy(mutator->out, bytes, len);
	return !other || seed % 8 ? input_mutate(*out, len, room, seed)
				  : input_cross(*out, len, room, other, other_len, seed);
}

void afl_custom_deinit(void *state)
{
	free(state);
}
