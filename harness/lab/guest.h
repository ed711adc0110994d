/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Starting, saving, restoring and ending QEMU. All that a guest touches is a descriptor: it has no
 * files and no network.
 */

#include "lab/machine.h"

/* A booting guest writes to the machine's memory. A restored one has a private copy. */
int guest_boot(const struct machine *machine, struct guest **guest, struct error *error);
int guest_restore(const struct machine *machine, struct guest **guest, struct error *error);

/* Stops a guest that was booted, and completes the snapshot. */
int guest_save(struct guest *guest, struct machine *machine, struct error *error);

/* This is the link's `close`. */
void guest_end(struct link *link);
