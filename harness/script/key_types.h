/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The macros in which agent/calls.def and the other lists of keys are written. */

#include "script/key.h"

/* Lists are written without commas: KEYS(KEY(port, BITS(16)) KEY(afonly, FLAG, OPTIONAL)). */
#define KEY(word, ...) { .name = #word, __VA_ARGS__ },
#define KEYS(...) ((const struct key[]){ __VA_ARGS__{ 0 } })

/* The types. An ID is a number that reads best in hexadecimal. */
#define NUMBER .kind = VALUE_NUMBER
#define BITS(width) NUMBER, .most = ((int64_t)1 << (width)) - 1
#define FLAG BITS(1)
#define ID NUMBER, HEXADECIMAL
#define ADDRESS .kind = VALUE_ADDRESS
#define BYTES(longest) .kind = VALUE_BYTES, .most = (longest)

/* The attributes. */
#define DEFAULT(value) .fallback = #value
#define OPTIONAL .optional = true /* leaving it out means something else than giving 0 */
#define CHOSEN(what) .choice = KEY_##what
#define NAMES(list) .symbols = (list)
#define HEXADECIMAL .hexadecimal = true
#define PADDED .padded = true /* zeros at its end may be filler */
