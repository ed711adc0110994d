/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The ways in which one result differs from what was expected of it. */

#include "syntax/json.h"

/* How much a symptom tells of its cause, the least first. */
enum symptom_weight {
	SYMPTOM_OTHER,
	SYMPTOM_WARNING,
	SYMPTOM_FAILURE,
	SYMPTOM_HANG,	 /* its stack shows who waits, and seldom who is wrong */
	SYMPTOM_MESSAGE, /* a failure that points at a wrong message or event */
	SYMPTOM_STACK,
};

/*
 * An object that is never empty. Each key is a symptom in words, which are the same in any
 * scenario, and its value is the weight. The first are those of the first thing that went wrong.
 */
json_t *symptoms_of(const json_t *entry);
/* The first finding that was not expected, or null. */
const json_t *symptoms_first_finding(const json_t *entry);
