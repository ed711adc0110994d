/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What the device's tasks are doing: nothing any more, or waiting inside the kernel. */

#include "request.h"

void tasks_say_when_idle(struct arguments *arguments);
command_handler tasks_list_blocked;
