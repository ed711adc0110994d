/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The check that the sender of a MAD can be in a state that sends it.
 * Between the library's own files.
 */

#include "monitor/context.h"

void monitor_follow_states(const struct monitor_context *ctx, const struct monitor_inputs *inputs,
			   struct monitor_endpoint endpoints[MONITOR_VALUES]);
