/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The values at which a parameter is most likely to be mishandled. */

#include "input/input.h"

#define FITS_ANYWHERE 56    /* in the private data of every message */
#define EDGE_MOST_BYTES 600 /* beyond MPA's private data */

/*
 * Gives @setting its parameter's value number @index, or returns false if there are fewer. The
 * first is random, so that it can be told apart in a comparison. Bytes are written to @room.
 */
bool edge_value(struct setting *setting, size_t index, uint64_t *random,
		uint8_t room[EDGE_MOST_BYTES]);
