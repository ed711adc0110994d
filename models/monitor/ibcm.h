/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The checks on the InfiniBand CM's MADs.
 * Between the library's own files.
 */

#include "monitor/context.h"

void monitor_check_ibcm(const struct monitor_context *ctx);

/* Keeps what later messages must agree with. */
void monitor_record_ibcm(struct monitor_side *side, const struct wire_msg *msg);
