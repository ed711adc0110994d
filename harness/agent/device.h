/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What the device can do, and how many resources it has handed out. */

#include "request.h"

/* Null for the first device. */
extern const char *device_name;

command_handler device_describe, device_count_drops, device_count_resources;
int device_replug(void);
