/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The checks on MPA's start-up frames and FPDUs.
 * Between the library's own files.
 */

#include "monitor/context.h"

void monitor_check_iwarp(const struct monitor_context *ctx);

/* Keeps what later messages must agree with. */
void monitor_record_iwarp(struct monitor_side *side, const struct wire_msg *msg);
