// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "state_set.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "support.h"

#define SLOTS ((size_t)1 << 22)

bool state_set_add(struct state_set *set, uint64_t hash)
{
	size_t slot = (hash >> 1) % SLOTS;

	if (!set->slots)
		set->slots = alloc_zeroed(SLOTS * sizeof(*set->slots));
	for (hash |= 1; set->slots[slot]; slot = (slot + 1) % SLOTS)
		if (set->slots[slot] == hash)
			return false;
	set->slots[slot] = hash;
	assert_true(++set->count < SLOTS / 2);
	return true;
}

void state_set_free(struct state_set *set)
{
	free(set->slots);
	*set = (struct state_set){ 0 };
}

uint64_t hash_bytes(const void *bytes, size_t len)
{
	uint64_t hash = len;

	for (size_t i = 0; i < len; i += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)bytes + i, MIN(len - i, sizeof(word)));
		word ^= hash;
		hash = random_next(&word);
	}
	return hash;
}
