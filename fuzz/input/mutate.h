/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The mutator, for both engines. It changes steps and their settings, never the encoding. */

#include "input/input.h"

/* Both work in place, and give the new length. Bytes that are no input become one. */
size_t input_mutate(uint8_t *bytes, size_t len, size_t room, uint64_t seed);
size_t input_cross(uint8_t *bytes, size_t len, size_t room, const uint8_t *other, size_t other_len,
		   uint64_t seed);
