/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Makes one complete file from files that hold only differences. */

#include "reports/expectations.h"

/*
 * Each file, and each that it uses, replaces what those before it say of a scenario. A used file
 * is looked for beside its user, and then in @shipped. Free @merged even if this fails.
 */
int expectations_merge(struct expectations *merged, const char *const *paths, size_t count,
		       const char *shipped, struct error *error);
