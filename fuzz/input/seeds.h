/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Takes from a scenario what the tester and the application do, and leaves what they expect. */

#include "input/input.h"

/* Hands over one or more inputs, each of which lasts for the call. */
typedef void input_sink(void *owner, const struct input *input);
void input_seeds(const struct scenario *scenario, enum dialect dialect, input_sink *sink,
		 void *owner);
