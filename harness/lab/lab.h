/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The lab: real Linux drivers in a throwaway guest, restored from one snapshot for each scenario.
 */

#include "lab/state.h"

/* The target that lab_open() will give, less its `open`. */
struct target lab_target(const char *driver);

/*
 * Prepares, boots and checks the guest, and takes its snapshot. Progress goes to standard error.
 * Returns -EINVAL for bad input, and otherwise -EIO. The message is empty if scripts/prepare has
 * printed the cause itself. Close the lab even if this fails.
 */
int lab_open(struct lab *lab, const struct lab_options *options, struct error *error);

/* The text of the first fact of this kind, or null. */
const char *lab_fact(const struct lab *lab, const char *kind);

const char *lab_accelerator_name(const struct lab *lab);

void lab_close(struct lab *lab);
