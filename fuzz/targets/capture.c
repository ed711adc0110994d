// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is a capture: a link type's number, then frames, each behind its 2-byte length. */
#include "base/minmax.h"
#include "observer/observer.h"
#include "targets/entry.h"

static void discard_connection(void *owner, const struct observed *connection)
{
}

static void discard_violation(void *owner, enum rule_id rule, uint64_t frame, const char *detail)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	struct observer observer = { discard_connection, discard_violation };

	for (size_t at = 2, size; at + 2 <= len; at += 2 + size) {
		size = MIN(load_be(input + at, 2), len - at - 2);
		observer_see(&observer, load_be(input, 2), input + at + 2, size);
	}
	observer_finish(&observer);
	return 0;
}
