/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The one real boot: waits for the agent, checks what is running, and takes the snapshot. */

#include "lab/state.h"

/* Returns -ENODEV if the guest never came up, and otherwise -EIO. */
int lab_boot(struct lab *lab, struct error *error);

/* After the boot: from now on, each guest starts under gdb. */
int lab_set_debugger(struct lab *lab, struct error *error);
