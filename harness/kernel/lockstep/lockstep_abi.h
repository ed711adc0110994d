/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * What the host and a User-Mode Linux guest say to each other. They take turns, so the guest and
 * its clock stand still while the host thinks.
 */

#include <linux/types.h>

/* The guest's descriptors. A clone is sent its own first three. */
enum {
	LOCKSTEP_FD_CONSOLE = 2,
	LOCKSTEP_FD_LINK,
	LOCKSTEP_FD_COVERAGE,
	LOCKSTEP_FD_KERNEL,
	LOCKSTEP_FD_INITRAMFS,
	LOCKSTEP_FD_COUNT
};

#define LOCKSTEP_CLONE_FDS 3

/* On the link, a record is its length in 4 big-endian bytes, one of these in a byte, and a body. */
enum lockstep_record {
	/* Either way: an Ethernet frame, or bytes on the agent's port. */
	LOCKSTEP_FRAME,
	LOCKSTEP_PORT,

	/* The host ends its turn with one of these. */
	LOCKSTEP_RUN, /* until nothing can run, and there is output or the __s64 deadline is past */
	LOCKSTEP_SAVE, /* from now on, each __s32 host CPU that comes with descriptors makes a clone
			*/

	/* The guest starts its turn with a struct lockstep_status, and ends it with IDLE or DOWN.
	 */
	LOCKSTEP_STATUS,
	LOCKSTEP_IDLE,
	LOCKSTEP_DOWN,
};

#define LOCKSTEP_HEADER_SIZE 5
#define LOCKSTEP_LONGEST_BODY 16384

struct lockstep_status {
	__s64 now; /* in nanoseconds */
	__s64 pid; /* on the host */
};
