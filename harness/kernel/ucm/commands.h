/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The commands that user space writes to the device. */

#include "ucm.h"

/* The caller holds `presence` and `commands`. */
int ucm_run_command(struct ucm_file *file, const struct ucm_header *header,
		    const void __user *input);
