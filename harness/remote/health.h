/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Signs of life: an answer on the wire, and new lines in the kernel's log. */

#include "remote/state.h"

/* Waits for no more than is @enough. */
enum reach remote_reach(struct remote *remote, enum reach enough);

/* Gives the lines that are new since the last call. @lines is empty, or null. */
int remote_read_log(struct remote *remote, struct text *lines, struct error *error);
