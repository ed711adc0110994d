/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * One QEMU guest, as a link. All that it touches is a descriptor: it has no files and no network.
 */

#include <sys/types.h>

#include "lab/coverage.h"
#include "lab/qmp.h"
#include "os/channel.h"

#define GUEST_MEMORY ((size_t)768 << 20)

/* What every guest of one lab has in common. The descriptors are of files in memory. */
struct machine {
	int kernel, initramfs;
	int memory, device_state; /* together, the snapshot */
	bool kvm;
	unsigned int cpus;
	struct net_identity identity;
	struct coverage *coverage; /* null unless the drivers are instrumented */
};

enum guest_channel {
	CHANNEL_NETWORK,
	CHANNEL_AGENT,
	CHANNEL_CONSOLE,
	CHANNEL_QEMU_OUTPUT,
	CHANNEL_COUNT
};

struct guest {
	struct link link;
	pid_t pid;
	struct qmp qmp;
	struct channel channels[CHANNEL_COUNT];
	struct text qemu_output;
	struct coverage_tap tap;
};

/* Both return null with the reason in @why. A booting guest writes to the machine's memory. */
struct guest *guest_boot(const struct machine *machine, struct text *why);
struct guest *guest_restore(const struct machine *machine, struct text *why);

/* Stops a guest that was booted, and completes the snapshot. Returns 0 or -EIO. */
int guest_save(struct guest *guest, const struct machine *machine, struct text *why);

/* For a caller that waits on more than the guest, and then calls link.wait() with no deadline. */
void guest_watch(const struct guest *guest, struct pollfd fds[CHANNEL_COUNT]);

/* Between guest.c and guest_link.c. */
void guest_link_init(struct guest *guest);
void guest_end(struct link *link);
