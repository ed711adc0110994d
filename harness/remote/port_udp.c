// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/port_udp.h"

#include <errno.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/alloc.h"
#include "remote/address.h"
#include "remote/relay.h"
#include "wire/roce.h"

#define BUFFER_SIZE (4 << 20)

struct udp_port {
	struct relay relay;
	int fds[2]; /* for IPv6 and IPv4 */
};

static void forward_mad(void *owner, const struct ip_addr *from, const struct wire_msg *mad)
{
	struct udp_port *port = owner;
	struct ip_endpoint to = { *net_address_facing(&port->relay.host.self, from),
				  ROCE_UDP_PORT };
	struct socket_address device = socket_address_of(&to);
	size_t len = ROCE_HEADERS_SIZE + mad->len + ROCE_ICRC_SIZE;
	struct net_frame frame;

	net_mad_frame(&frame, &(struct ip_endpoint){ *from, ROCE_UDP_PORT }, &to.addr, mad);
	sendto(port->fds[ip_addr_is_v4(from)], frame.bytes + frame.len - len, len, 0, &device.any,
	       device.len);
}

static int serve(struct port *base, const struct link_listener *listener)
{
	struct udp_port *port = (struct udp_port *)base;
	struct net_host *host = &port->relay.host;
	uint8_t payload[ROCE_MAX_PAYLOAD];

	for (size_t i = 0; i < ARRAY_SIZE(port->fds); i++) {
		struct socket_address from = { .len = sizeof(from.v6) };
		struct wire_msg mad;
		ssize_t len;

		while ((len = recvfrom(port->fds[i], payload, sizeof(payload), 0, &from.any,
				       &from.len)) >= 0) {
			struct ip_addr sender = socket_address_endpoint(&from).addr;

			if (net_identity_has(&host->self, &sender) &&
			    !roce_decode_transport(&mad, payload, len))
				net_host_send_mad(host,
						  net_address_facing(&port->relay.tester, &sender),
						  &mad);
		}
	}
	return relay_deliver(&port->relay, listener);
}

static void close_port(struct port *base)
{
	struct udp_port *port = (struct udp_port *)base;

	for (size_t i = 0; i < ARRAY_SIZE(port->fds); i++)
		if (port->fds[i] >= 0)
			close(port->fds[i]);
	relay_free(&port->relay);
	free(port);
}

static int open_socket(struct udp_port *port, const struct ip_addr *addr, struct error *error)
{
	int fd;

	if (ip_addr_is_any(addr))
		return 0;
	fd = socket_bound_to(&(struct ip_endpoint){ *addr, ROCE_UDP_PORT }, SOCK_DGRAM);
	if (fd < 0)
		return error_set(
			error, fd,
			"cannot take UDP port %d: %s. Remove any rxe device of this host, or use "
			"a packet link",
			ROCE_UDP_PORT, strerror(-fd));
	port->fds[ip_addr_is_v4(addr)] = fd;
	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ BUFFER_SIZE }, sizeof(int));
	if (ip_addr_is_v4(addr))
		setsockopt(fd, IPPROTO_IP, IP_MTU_DISCOVER, &(int){ IP_PMTUDISC_DO }, sizeof(int));
	else
		setsockopt(fd, IPPROTO_UDP, UDP_NO_CHECK6_RX, &(int){ 1 }, sizeof(int));
	relay_watch_fd(&port->relay, fd, EPOLLIN, NULL);
	return 0;
}

int port_open_udp(const struct target_file *file, struct port **opened, struct error *error)
{
	struct udp_port *port = alloc_zeroed(sizeof(*port));
	int err;

	relay_init(&port->relay, &file->target);
	port->relay.port.serve = serve;
	port->relay.port.close = close_port;
	port->relay.host.receive_mad = forward_mad;
	port->relay.host.mad_owner = port;
	port->fds[0] = port->fds[1] = -1;
	err = open_socket(port, &file->target.tester.v6, error);
	if (!err)
		err = open_socket(port, &file->target.tester.v4, error);
	if (err)
		close_port(&port->relay.port);
	else
		*opened = &port->relay.port;
	return err;
}
