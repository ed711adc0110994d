/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Keeps crashes that are known from eating a campaign. It learns which traits of an input come
 * with them, and while they have cost more than their share of the time, it holds such inputs back.
 */

#include "input/input.h"

#define CAUTION_TRAITS 65536

struct caution {
	uint16_t runs[CAUTION_TRAITS], crashes[CAUTION_TRAITS];
	nsec_t debt;
};

bool caution_holds_back(const struct caution *caution, const struct input *input);

void caution_learn(struct caution *caution, const struct input *input, bool crashed);

/* Time that was @lost to a crash, or else well spent. */
void caution_charge(struct caution *caution, nsec_t time, bool lost);
