/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A guest's frames, agent and console. Nothing here blocks on a guest that does not read. */

#include "lab/machine.h"

/* The caller sets link.close. */
void guest_link_init(struct guest *guest);

/* For a caller that waits on more than the guest, and then calls link.wait() with no deadline. */
void guest_watch(const struct guest *guest, struct pollfd fds[CHANNEL_COUNT]);

/* Adds all that QEMU has printed to the message, and returns the error's code. */
int guest_quote_qemu(struct guest *guest, struct error *error);
