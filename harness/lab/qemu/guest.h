/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Starting, saving, restoring and ending QEMU. All that a guest touches is a descriptor: it has no
 * files and no network.
 */

#include "lab/machine.h"

extern const struct machine_ops qemu_ops;
