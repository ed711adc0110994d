/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The state machine's states and inputs, in words and in terms of messages. */

#include "ibcm/transition.h"

/* BIT() of each type of message that can be this input; 0 for a call or a timer. */
uint32_t ibcm_input_messages(enum ibcm_input input);

/* In words. @states has BIT() of each. */
const char *ibcm_input_name(enum ibcm_input input);
void ibcm_states_print(struct text *out, uint32_t states);
void ibcm_transition_print(struct text *out, const struct ibcm_transition *row);
