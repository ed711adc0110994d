// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "remote/port_open.h"

#include <errno.h>
#include <unistd.h>

#include "remote/address.h"
#include "remote/port_frames.h"
#include "remote/port_packet.h"
#include "remote/port_tcp.h"
#include "remote/port_udp.h"
#include "remote/port_umad.h"
#include "remote/veth.h"

static bool owns_address(const struct ip_addr *addr)
{
	int fd = ip_addr_is_any(addr)
			 ? -1
			 : socket_bound_to(&(struct ip_endpoint){ *addr, 0 }, SOCK_DGRAM);

	if (fd >= 0)
		close(fd);
	return fd >= 0 || ip_addr_is_any(addr);
}

static int open_sockets(const struct target_file *file, struct port **port, struct error *error)
{
	if (!owns_address(&file->target.tester.v4) || !owns_address(&file->target.tester.v6))
		return error_set(error, -EADDRNOTAVAIL,
				 "this host lacks the tester's address, which its sockets need. "
				 "Give one that 'ip address' shows");
	return file->target.protocol == WIRE_IBCM ? port_open_udp(file, port, error)
						  : port_open_tcp(file, port, error);
}

int port_reopen(const struct target_file *file, struct port **port, struct error *error)
{
	if (*port)
		(*port)->close(*port);
	*port = NULL;
	switch (file->link) {
	case LINK_TYPE_SOCKETS:
		return open_sockets(file, port, error);
	case LINK_TYPE_FRAMES:
		return port_open_frames(file, port, error);
	case LINK_TYPE_UMAD:
		return port_open_umad(file, port, error);
	default:
		return port_open_packet(file, file->interface ? file->interface : VETH_TESTER, port,
					error);
	}
}
