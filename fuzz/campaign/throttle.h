/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Keeps crashes that are known from eating a campaign. It learns which features of an input come
 * with them, and while they have cost more than their share of the time, it holds such inputs back.
 */

#include "input/input.h"

#define THROTTLE_FEATURES 65536

struct crash_throttle {
	uint16_t runs[THROTTLE_FEATURES], crashes[THROTTLE_FEATURES];
	nsec_t debt;
};

bool throttle_holds_back(const struct crash_throttle *throttle, const struct input *input);

void throttle_learn(struct crash_throttle *throttle, const struct input *input, bool crashed);

/* Time that was @lost to a crash, or else well spent. */
void throttle_charge(struct crash_throttle *throttle, nsec_t time, bool lost);
