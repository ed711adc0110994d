/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Signs of life: an answer on the wire, and new lines in the kernel's log. */

#include "remote/state.h"

enum reach remote_reach(struct remote *remote);

/* Adds the lines that are new since the last call to @lines, which may be null. */
int remote_read_log(struct remote *remote, struct text *lines, struct error *error);
