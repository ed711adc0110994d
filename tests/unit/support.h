/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* cmocka, hexadecimal test vectors, and two hosts on a cable that can lose and reorder. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "net/host.h"

/* Decodes words of hexadecimal digits, where "00*8" is eight zero bytes. Returns the length. */
size_t from_hex(uint8_t *bytes, const char *hex);

struct cable_end {
	struct net_host host;
	struct cable *cable;
	struct cable_end *other;
};

struct cable {
	struct cable_end ends[2];
	uint64_t random;
	unsigned int loss_percent, duplicate_percent;
	nsec_t jitter; /* frames overtake one another by up to this */
	size_t lost;
	struct frame_in_flight *flying;
	size_t flying_count;
};

void cable_init(struct cable *cable, uint64_t seed);

/* Moves time to the next arrival or timer, but not past @deadline, and deals with what is due. */
void cable_step(struct cable *cable, nsec_t deadline);
void cable_run(struct cable *cable, nsec_t duration);
void cable_free(struct cable *cable);

static inline nsec_t cable_now(const struct cable *cable)
{
	return cable->ends[0].host.now;
}
