/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A NIC, through a packet socket. The tester is a host of its own on it, with its own MAC address.
 */

#include "remote/port.h"

int port_open_packet(const struct target_file *file, const char *interface, struct port **opened,
		     struct error *error);
