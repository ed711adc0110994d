/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The rdma_cm calls of agent/calls.def, made on the reference. */

#include "model/ids.h"

extern const struct model_command model_rdmacm_commands[];
