/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Chooses where a task gives way to the others, through the lab's coverage module. */

#include "request.h"

command_handler call_preempt;
void preempt_cancel(void);
