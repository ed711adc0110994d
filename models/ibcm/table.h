/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The InfiniBand CM's state machine, as data. */

#include "ibcm/names.h"
#include "ibcm/transition.h"

extern const struct ibcm_transition ibcm_transitions[];
extern const size_t ibcm_transition_count;

/*
 * Returns NULL if the pair has no row: such a message is ignored, and such a call is refused.
 * A message that matches no connection meets the state Idle.
 */
const struct ibcm_transition *ibcm_transition_find(enum ibcm_state state, enum ibcm_input input);
