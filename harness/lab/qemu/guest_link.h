/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* One QEMU process as a link. */

#include "lab/machine.h"
#include "lab/qemu/qmp.h"
#include "os/channel.h"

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

/* Sets all but the link's `close`. No channel is open yet. */
void guest_link_init(struct guest *guest);

/* These are for struct machine_ops. */
void guest_write_port(struct link *link, const void *bytes, size_t len);
void guest_watch(struct link *link, struct pollfd fds[MACHINE_MOST_WATCHED]);
void guest_quote_qemu(struct link *link, struct error *error);
