/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Memory faults that the kernel does not report by itself, and which code it has loaded. */

#include "request.h"

command_handler health_take_baseline, health_check, health_read_build_id, health_find_section;
