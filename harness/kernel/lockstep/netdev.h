/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <linux/types.h>

int netdev_start(void);
void netdev_receive(const void *frame, size_t len);
