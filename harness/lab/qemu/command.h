/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* QEMU's command line. */

#include "lab/machine.h"
#include "os/process.h"

#define GUEST_MEMORY ((size_t)768 << 20)

/* The descriptors that the command line names. */
enum {
	FD_OUTPUT = 1,
	FD_ERRORS,
	FD_NETWORK,
	FD_AGENT,
	FD_CONSOLE,
	FD_QMP,
	FD_KERNEL,
	FD_INITRAMFS,
	FD_MEMORY,
	FD_COVERAGE,
	FD_COUNT
};

void qemu_command_build(struct command *command, const struct machine *machine, bool restoring);
