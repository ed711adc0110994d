/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Writing a tape. */

#include "target/target.h"

struct tape_recorder {
	struct target target; /* stands in for the real one, and its link writes the tape */
	const struct target *real;
	struct link link, *inner;
	struct text lines;
	nsec_t now;
	const struct link_listener *listener;
};

/* One link may be opened. The caller takes over `lines` once that link is closed. */
void tape_record(struct tape_recorder *tape, const struct target *real, uint64_t seed,
		 const json_t *known_hangs);
