/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "cover_abi.h"

/* Logs a block or a call. In User-Mode Linux, the task may give way to the others there. */
void preempt_pass(u32 address, enum cover_kind kind);
