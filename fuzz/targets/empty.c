// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Does nothing: the benchmark's measure of what the engine itself costs. */
#include "targets/entry.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	return 0;
}
