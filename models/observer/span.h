/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The part of a frame that is still to be read.
 * Between the library's own files.
 */

#include "base/base.h"

struct span {
	const uint8_t *bytes;
	size_t len;
};

/* Returns the bytes that were skipped, or null if there are too few. */
static inline const uint8_t *span_skip(struct span *span, size_t len)
{
	if (span->len < len)
		return NULL;
	span->bytes += len;
	span->len -= len;
	return span->bytes - len;
}
