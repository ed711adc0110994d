/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The user's request to stop, which every wait in the harness watches for. */

/* Catches SIGINT, SIGTERM and SIGHUP, and ignores SIGPIPE. */
void interrupt_catch(void);

/* The signal that came, or 0. */
int interrupt_signal(void);

/* Readable once a signal has come; negative if none is caught, which poll() ignores. */
int interrupt_fd(void);

/* Ends the process by the signal that came, if one did, so that a calling shell stops too. */
void interrupt_pass_on(void);
