// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * SLUB is built with this in place of stack_trace_save(). The agent's leak check needs the whole
 * stack only of a socket. Printing the others would take longer than most scenarios do.
 */
#include <linux/kallsyms.h>
#include <linux/stacktrace.h>

#define FRAMES_TO_SOCKET 6

static unsigned long socket_allocator, socket_allocator_size;

unsigned int rdmadrill_slub_trace(unsigned long *frames, unsigned int room, unsigned int skip);

unsigned int rdmadrill_slub_trace(unsigned long *frames, unsigned int room, unsigned int skip)
{
	unsigned int count = stack_trace_save(frames, min(room, FRAMES_TO_SOCKET), skip);

	while (count--)
		if (frames[count] - socket_allocator < socket_allocator_size)
			return stack_trace_save(frames, room, skip + 1);
	return 0;
}

static int __init find_socket_allocator(void)
{
	unsigned long offset;

	socket_allocator = kallsyms_lookup_name("sock_alloc_inode");
	/* The report stops the boot, or else leaked sockets would pass. */
	WARN_ON(!kallsyms_lookup_size_offset(socket_allocator, &socket_allocator_size, &offset));
	return 0;
}
core_initcall(find_socket_allocator);
