/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* How the generated scenarios reach the caller, who writes them to files. */

#include "base/text.h"

#define MATRIX_NOTICE \
	"# Written by make-matrix from the transition table. Change that, and not this.\n"

/* Gets each scenario, with its path from the suite's directory. */
typedef void matrix_sink(void *owner, const char *path, const struct text *scenario);
