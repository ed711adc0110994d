// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "preempt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool is_armed;

static int arm(int nth, int milliseconds)
{
	int fd = open("/sys/module/rdmadrill_cover/parameters/preempt", O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && dprintf(fd, "%d %d", nth, milliseconds) > 0;

	if (fd >= 0)
		close(fd);
	__atomic_store_n(&is_armed, done && nth, __ATOMIC_RELAXED);
	return done ? 0 : -EOPNOTSUPP;
}

int call_preempt(struct request *request)
{
	return arm((int)argument_number(&request->arguments, "nth"),
		   (int)argument_number(&request->arguments, "time"));
}

void preempt_cancel(void)
{
	if (__atomic_load_n(&is_armed, __ATOMIC_RELAXED))
		arm(0, 0);
}
