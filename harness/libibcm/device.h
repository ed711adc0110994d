/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Finding and opening a device, writing commands to it, and the life of an id. */

#include "library.h"

/* Returns 0, or -1 with errno set. */
int ucm_write(const struct ib_cm_device *device, enum ucm_command command, const void *input,
	      size_t size, size_t reply_size);
