/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The rdma_cm calls of calls.def. */

#include "request.h"

extern const struct command rdmacm_commands[];
