/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <linux/types.h>

int port_start(void);
void port_receive(const void *bytes, size_t len);
