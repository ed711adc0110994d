/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Memory faults that the kernel does not report by itself, and which code it has loaded. */

#include "request.h"

/* @frame starts like "cm_alloc_id_priv+0x2d/0x1c0 [ib_cm]". It needs the baseline. */
bool health_is_driver_code(const char *frame);

/* The addresses that the drivers span, or else @only, a "[module]". */
int health_find_modules(const char *only, unsigned long *start, unsigned long *end);

command_handler health_take_baseline, health_check, health_read_build_id, health_find_section;
