/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Between an engine and the supervisor, over a socket that keeps packets apart. The engine sends
 * a zero byte and an input, and gets COVERAGE_SIZE counts back.
 */

#include "target/link.h"

#define RELAY_FD 3
