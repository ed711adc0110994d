// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The mutator, as libFuzzer calls it. */
#include "base/minmax.h"
#include "input/mutate.h"

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t len, size_t room, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_len, const uint8_t *second,
				 size_t second_len, uint8_t *out, size_t room, unsigned int seed);

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t len, size_t room, unsigned int seed)
{
	return input_mutate(bytes, len, room, seed);
}

/* libFuzzer would cross every other input, which is far more than pays. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_len, const uint8_t *second,
				 size_t second_len, uint8_t *out, size_t room, unsigned int seed)
{
	first_len = MIN(first_len, room);
	memcpy(out, first, first_len);
	return seed % 4 ? input_mutate(out, first_len, room, seed)
			: input_cross(out, first_len, room, second, second_len, seed);
}
