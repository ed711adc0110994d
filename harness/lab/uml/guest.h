/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Booting User-Mode Linux, which then serves clones of itself. kernel/lockstep is the other end. */

#include "lab/machine.h"

extern const struct machine_ops uml_ops;
