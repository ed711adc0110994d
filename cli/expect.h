/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The expectations that --expect names: a file, or those that ship for Debian's kernel. */

#include "cli/options.h"
#include "reports/expectations.h"

/* Free @expectations even if this fails. */
enum exit_status read_expected(struct expectations *expectations, const struct options *options);
