/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * RoCEv2 through the system's UDP, which needs no privilege. The ICRC covers the IPv4 id: a socket
 * that forbids fragments sends 0 there, but cannot see what it receives, so that is not checked.
 */

#include "remote/port.h"

int port_open_udp(const struct target_file *file, struct port **opened, struct error *error);
