/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What runs the lab's guests: QEMU, or User-Mode Linux. A guest is known by its link. */

#include <poll.h>

#include "instruments/coverage.h"
#include "os/error.h"
#include "os/process.h"
#include "target/link.h"

#define MACHINE_MOST_WATCHED 4

/* What every guest of one lab has in common. */
struct machine {
	const struct machine_ops *ops;
	const char *qemu;      /* the program */
	int kernel, initramfs; /* files in memory */
	bool kvm;
	bool for_fuzzing;
	unsigned int cpus;
	struct net_identity identity;
	struct coverage *coverage; /* null unless the drivers are instrumented */
	struct command debugger;   /* for each restored guest; its process id is added */
	void *snapshot;		   /* the operations' own */
};

struct machine_ops {
	int (*boot)(struct machine *machine, struct link **guest, struct error *error);
	/* Takes the snapshot of a guest that was booted. That can then only be closed. */
	int (*save)(struct machine *machine, struct link *guest, struct error *error);
	/* May be called from several threads at once. */
	int (*restore)(const struct machine *machine, struct link **guest, struct error *error);
	void (*free_snapshot)(struct machine *machine);

	/* As the link's tell_agent(), for any bytes. */
	void (*write_port)(struct link *guest, const void *bytes, size_t len);
	/* These may be null. The first gives descriptors that wake up when the guest has output. */
	void (*watch)(struct link *guest, struct pollfd fds[MACHINE_MOST_WATCHED]);
	/* Adds to the message what the machine itself has said. */
	void (*quote)(struct link *guest, struct error *error);
};

/* Adds the words of the kernel's command line that image/init reads. */
void machine_add_addresses(const struct machine *machine, struct text *arguments);
