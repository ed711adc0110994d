/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The drivers' coverage by source line. A line counts if a basic block starts on it. */

#include "base/text.h"
#include "instruments/coverage.h"
#include "os/error.h"

void lcov_print(const struct coverage *coverage, struct text *out);
int lcov_write(const struct coverage *coverage, const char *path, struct error *error);

/* Marks what a file has reached, going by the sources' names under drivers/. It may be missing. */
int lcov_merge(struct coverage *coverage, const char *path, struct error *error);

/* Adds the share of each connection manager's own file, as in "cm.c 71 %, cma.c 40 %". */
void lcov_summarise(const struct coverage *coverage, struct text *out);
