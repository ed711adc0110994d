// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Closes the two ways by which the host could make one boot differ from the next. */
#include <linux/init.h>
#include <linux/signal.h>
#include <linux/string.h>

ssize_t getrandom(void *bytes, size_t len, unsigned int flags);
__sighandler_t bsd_signal(int number, __sighandler_t handler);

/* The linker takes this one before the C library's. The kernel hashes what it gets. */
ssize_t getrandom(void *bytes, size_t len, unsigned int flags)
{
	memset(bytes, 0x5a, len);
	return len;
}

/* The end of a guest's process would interrupt the kernel whenever the host gets round to it. */
static int __init ignore_children(void)
{
	bsd_signal(SIGCHLD, SIG_DFL);
	return 0;
}
core_initcall(ignore_children);
