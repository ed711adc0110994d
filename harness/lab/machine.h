/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The state of the lab's virtual machine, and of one guest that runs on it. */

#include <sys/types.h>

#include "lab/coverage.h"
#include "lab/qmp.h"
#include "os/channel.h"

#define GUEST_MEMORY ((size_t)768 << 20)

/* What every guest of one lab has in common. The descriptors are of files in memory. */
struct machine {
	const char *qemu; /* the program */
	int kernel, initramfs, memory;
	struct text device_state; /* with the memory, this is the snapshot */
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
