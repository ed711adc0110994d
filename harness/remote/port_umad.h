/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Native InfiniBand, through the umad device of one of this host's ports. */

#include "remote/port.h"

int port_open_umad(const struct target_file *file, struct port **opened, struct error *error);
