/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The situations that an rdma_cm id can be in, and the steps that lead from one to the next. */

#include "rdmacm/table.h"
#include "wire/wire.h"

enum id_trait {
	ID_HAS_DEVICE = 1,
	ID_IS_DATAGRAM = 2,
	ID_IS_ONLY_A_RESULT = 4, /* of a call, so it gets no scenario of its own */
	ID_IS_SLOW = 8,		 /* nothing answers the tester's probes */
};

struct id_state {
	const char *name;
	enum rdmacm_state state;
	unsigned int traits;
	const char *from;   /* null for a new id */
	const char *onward; /* going on to there proves that it is usable; null to destroy it */
	/* For each protocol. The second is null if it is the same, and empty if there is none. */
	const char *steps[2];
	const char *last_steps[2]; /* before it is destroyed; may be null */
};

/* Ends with a null name. */
extern const struct id_state id_states[];

const struct id_state *id_state_named(const char *name);
/* Gives null if the protocol has no such situation. */
const char *id_state_steps(const char *const steps[2], enum wire_protocol protocol);
