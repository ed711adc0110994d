/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Makes one of the drivers' allocations fail, with the kernel's fault injection. */

#include "request.h"

command_handler call_fail_allocation;
/* Adds `failed=1` if one has failed. */
void allocations_stop_failing(struct answer *answer);
