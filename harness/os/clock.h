/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Real time. */

#include <time.h>

#include "base/base.h"
#include "base/minmax.h"

static inline nsec_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SEC + now.tv_nsec;
}

static inline nsec_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* For poll(): the time left until @deadline, rounded up, and at most a minute. */
static inline int clock_milliseconds_until(nsec_t deadline)
{
	nsec_t left = deadline - clock_now();

	return left <= 0 ? 0 : (int)((MIN(left, 60 * SEC) + MSEC - 1) / MSEC);
}
