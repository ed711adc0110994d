/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The addresses inside a MAD must not lead the device to anybody but the tester. */

#include "tester/conn.h"

/* A field by which a MAD could have the device send to a third host, or -ENOENT. */
int tester_stray_address(const struct tester *tester, const struct wire_msg *mad);
