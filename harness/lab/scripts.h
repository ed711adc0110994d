/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Runs the shell scripts in scripts/. */

#include "lab/state.h"

/* Writes the guest's kernel and initramfs, and fills in lab->facts. It fails as lab_open() does. */
int script_prepare(struct lab *lab, const struct lab_options *options, struct error *error);
