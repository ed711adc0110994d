/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* One User-Mode Linux guest as a link. It runs only while the host waits for it. */

#include "kernel/lockstep/lockstep_abi.h"
#include "lab/machine.h"
#include "os/channel.h"

struct lockstep {
	struct link link;
	struct channel records, console;
	struct text unsent, console_text; /* of this turn */
	struct lockstep_status status;
	enum lockstep_record last; /* that the guest has sent */
	const struct link_listener *listener;
	struct coverage_tap tap;
	pid_t child;	/* of ours, for a guest that was booted */
	pid_t debugger; /* or 0 */
};

/*
 * Sets all but the link's `close`, and gives the guest's ends in @fds, which the caller closes.
 * Returns 0 or a negative errno. Close the guest even if this fails.
 */
int lockstep_open(struct lockstep *guest, struct coverage *coverage, int fds[LOCKSTEP_CLONE_FDS]);
void lockstep_close(struct lockstep *guest);

/* These two return as the link's wait() does, and pass nothing on. */
int lockstep_await_start(struct lockstep *guest);
int lockstep_save(struct lockstep *guest);

void lockstep_write_port(struct link *link, const void *bytes, size_t len);
