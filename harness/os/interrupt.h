/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The user's request to stop, which every wait in the harness watches for. */

#include <poll.h>

#include "base/base.h"

/* Catches SIGINT, SIGTERM and SIGHUP, and ignores SIGPIPE. */
void interrupt_catch(void);

/* The signal that came, or 0. */
int interrupt_signal(void);

/* Readable once a signal has come; negative if none is caught, which poll() ignores. */
int interrupt_fd(void);

/*
 * Polls @count descriptors, behind which @fds has room for one more. Returns 0, -EINTR or -errno.
 */
int interrupt_poll(struct pollfd *fds, size_t count, nsec_t deadline);

/* Ends the process by the signal that came, if one did, so that a calling shell stops too. */
void interrupt_pass_on(void);
