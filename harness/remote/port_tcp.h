/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* iWARP through the system's TCP. Each of the tester's connections is spliced to a socket. */

#include "remote/port.h"

int port_open_tcp(const struct target_file *file, struct port **opened, struct error *error);
