/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The kernel's own commands, made on the reference. */

#include "model/ids.h"

model_handler call_ucma;
