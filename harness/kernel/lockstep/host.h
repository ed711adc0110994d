/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What overlay/hooks.c adds to the kernel. */

#include <linux/signal.h>
#include <linux/unistd.h>

/* Called with interrupts off, whenever no task can run, before the clock jumps. */
extern void (*rdmadrill_on_idle)(void);

/* Returns a negative errno on failure. */
long rdmadrill_host_call(long number, const long arguments[6]);

#define host_call(name, ...) rdmadrill_host_call(__NR_##name, (const long[6]){ __VA_ARGS__ })

/* The guest's processes are in its group on the host. */
static __always_inline void host_exit(void)
{
	host_call(kill, 0, SIGKILL);
}
