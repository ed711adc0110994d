// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Closes the ways by which the host could make one boot differ from the next. */
#include <linux/init.h>
#include <linux/signal.h>
#include <linux/string.h>

#include <asm/sections.h>

ssize_t getrandom(void *bytes, size_t len, unsigned int flags);
void *sbrk(int increment);
__sighandler_t bsd_signal(int number, __sighandler_t handler);

/* The linker takes this one before the C library's. The kernel hashes what it gets. */
ssize_t getrandom(void *bytes, size_t len, unsigned int flags)
{
	memset(bytes, 0x5a, len);
	return len;
}

/*
 * The guest's memory would start behind the host's heap, which a container puts at a random place.
 * The harness has malloc() do without a heap.
 */
void *sbrk(int increment)
{
	return _end;
}

/* The end of a guest's process would interrupt the kernel whenever the host gets round to it. */
static int __init ignore_children(void)
{
	bsd_signal(SIGCHLD, SIG_DFL);
	return 0;
}
core_initcall(ignore_children);
