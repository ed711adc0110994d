// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is a scenario in compact form, for the reference InfiniBand CM at either level. */
#include "targets/entry.h"
#include "targets/reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	reference_run(WIRE_IBCM, input, len);
	return 0;
}
