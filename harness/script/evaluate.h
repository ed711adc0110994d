/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Computing the value of an expression. */

#include "script/record.h"
#include "script/scenario.h"

struct scope {
	const struct record *labels; /* one that has not been set has neither message nor line */
	const struct value *variables;
};

/*
 * @scope may be null if the expression does not vary. Returns -ENOMSG if a labelled record lacks
 * the field, and -EINVAL for a mistake in the scenario.
 */
int evaluate(const struct expression *expression, const struct scope *scope, struct value *value,
	     struct error *error);
