/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* How a result shows in a CI system. */

#include "syntax/json.h"

enum gate {
	GATE_PASSED,
	GATE_FAILED,
	GATE_KNOWN, /* it has failed, but is expected or waived */
	GATE_SKIPPED,
	GATE_ERROR,
	GATE_COUNT,
};
