/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Between an engine and the supervisor, over a socket that keeps packets apart. The engine sends
 * a zero byte and an input, and gets RELAY_COUNTS counts back.
 */

#define RELAY_FD 3
#define RELAY_COUNTS (60 << 10) /* they fit into the usual map of AFL++ */
