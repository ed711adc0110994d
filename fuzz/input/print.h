/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* An input in the scenario language. That text is what gives an input its meaning. */

#include "input/input.h"

/* A scenario is one header and any number of inputs, with `teardown` between them. */
void input_print_header(struct text *out, const struct input *input);
void input_print_steps(struct text *out, const struct input *input);
/* Prints and parses it. The scenario's id is "input". */
int input_to_scenario(const struct input *input, struct scenario **scenario, struct error *error);
