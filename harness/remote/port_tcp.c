// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/port_tcp.h"

#include <errno.h>
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "remote/address.h"
#include "remote/relay.h"
#include "tester/tester.h"

struct splice {
	struct splice *next;
	struct tcp_port *port;
	int fd; /* negative once it is over */
	enum {
		LISTENING,
		CONNECTING,
		OPEN
	} phase;
	struct ip_endpoint local; /* of a listener */
	struct tcp_conn *inner;
	struct text unsent;
	bool read_all, written_all, shut;
};

struct tcp_port {
	struct relay relay;
	struct splice *splices;
};

static struct splice *add_splice(struct tcp_port *port, int fd, int phase)
{
	struct splice splice = { port->splices, port, fd, phase };

	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	port->splices = alloc_copy(&splice, sizeof(splice));
	/* Edges, since a socket that has ended stays ready for ever. */
	relay_watch_fd(&port->relay, fd, EPOLLIN | EPOLLOUT | EPOLLET, port->splices);
	return port->splices;
}

static void finish(struct splice *splice, bool abruptly)
{
	if (splice->fd < 0)
		return;
	if (abruptly)
		setsockopt(splice->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			   sizeof(struct linger));
	/* A child between fork and exec may hold the socket open, and so in the set. */
	epoll_ctl(splice->port->relay.epoll, EPOLL_CTL_DEL, splice->fd, NULL);
	close(splice->fd);
	splice->fd = -1;
	if (splice->inner && abruptly)
		tcp_abort(splice->inner);
	if (splice->inner)
		tcp_release(splice->inner);
}

static void read_out(struct splice *splice)
{
	uint8_t block[4096];
	ssize_t len;

	while ((len = recv(splice->fd, block, sizeof(block), 0)) > 0)
		if (tcp_send(splice->inner, block, len) == -ENOBUFS)
			splice->port->relay.error = -ENOBUFS;
	if (len < 0 && errno != EAGAIN) {
		finish(splice, true);
	} else if (!len && !splice->read_all) {
		splice->read_all = true;
		tcp_close(splice->inner);
	}
}

static void write_out(struct splice *splice)
{
	ssize_t len = splice->unsent.len ? send(splice->fd, splice->unsent.chars,
						splice->unsent.len, MSG_NOSIGNAL)
					 : 0;

	if (len < 0 && errno != EAGAIN) {
		/* What the device said before its reset still counts. */
		read_out(splice);
		finish(splice, true);
		return;
	}
	text_drop_front(&splice->unsent, MAX(len, 0));
	if (splice->written_all && !splice->unsent.len && !splice->shut) {
		shutdown(splice->fd, SHUT_WR);
		splice->shut = true;
	}
	if (splice->shut && splice->read_all)
		finish(splice, false);
}

static void exchange(struct splice *splice)
{
	/* A reset would overtake bytes that wait for the inner handshake. */
	if (splice->inner->phase != TCP_PHASE_OPEN)
		return;
	read_out(splice);
	if (splice->fd >= 0)
		write_out(splice);
}

static void on_inner(struct tcp_conn *inner, enum tcp_event event, const uint8_t *bytes, size_t len)
{
	struct splice *splice = inner->owner;

	text_add_raw(&splice->unsent, bytes, len);
	splice->written_all |= event == TCP_ON_FIN;
	if (event == TCP_ON_RESET || event == TCP_ON_TIMEOUT)
		finish(splice, true);
	else
		exchange(splice);
}

/* Silence, as from a device that cannot be reached, is not a refusal. */
static void fail_to_connect(struct splice *splice, int error)
{
	if (error != ECONNREFUSED)
		splice->inner->phase = TCP_PHASE_CLOSED;
	finish(splice, true);
}

static void on_syn(struct tcp_conn *inner, enum tcp_event event, const uint8_t *bytes, size_t len)
{
	struct tcp_port *port = inner->owner;
	struct socket_address device = socket_address_of(&inner->local);
	int fd = socket_bound_to(&inner->remote, SOCK_STREAM);
	struct splice *splice;

	/* Only a scenario's own connections are known by their ports. */
	if (fd < 0 && inner->remote.port - (unsigned int)TESTER_FIRST_PORT >= TESTER_PORT_COUNT)
		fd = socket_bound_to(&(struct ip_endpoint){ inner->remote.addr, 0 }, SOCK_STREAM);
	if (fd < 0) {
		port->relay.error = fd;
		inner->phase = TCP_PHASE_CLOSED;
		tcp_release(inner);
		return;
	}
	splice = add_splice(port, fd, CONNECTING);
	splice->inner = inner;
	inner->owner = splice;
	inner->handler = on_inner;
	if (connect(fd, &device.any, device.len) && errno != EINPROGRESS)
		fail_to_connect(splice, errno);
}

static void complete_connect(struct splice *splice)
{
	struct socket_address peer = { .len = sizeof(peer.v6) };
	int error = 0;

	if (!getpeername(splice->fd, &peer.any, &peer.len)) {
		splice->phase = OPEN;
		tcp_accept(splice->inner);
	} else if (!getsockopt(splice->fd, SOL_SOCKET, SO_ERROR, &error,
			       &(socklen_t){ sizeof(error) }) &&
		   error) {
		fail_to_connect(splice, error == ECONNRESET ? ECONNREFUSED : error);
	}
}

static void accept_all(struct splice *listener)
{
	struct net_host *host = &listener->port->relay.host;
	struct socket_address from = { .len = sizeof(from.v6) };
	int fd;

	while ((fd = accept4(listener->fd, &from.any, &from.len, SOCK_NONBLOCK | SOCK_CLOEXEC)) >=
	       0) {
		struct ip_endpoint device = socket_address_endpoint(&from);
		struct splice *splice = add_splice(listener->port, fd, OPEN);

		if (net_identity_has(&host->self, &device.addr))
			splice->inner =
				tcp_connect(host, device.port, &listener->local, on_inner, splice);
		else
			finish(splice, true);
	}
}

static void steer(void *link, const struct ip_endpoint *local, enum net_syn_answer answer)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	struct tcp_port *port = link;
	struct splice *listener = port->splices;
	int fd;

	while (listener && (listener->fd < 0 || !ip_endpoint_equal(&listener->local, local)))
		listener = listener->next;
	if (answer == NET_REFUSE_SYN) {
		if (listener)
			finish(listener, false);
		return;
	}
	if (!listener) {
		fd = socket_bound_to(local, SOCK_STREAM);
		if (fd < 0) {
			port->relay.error = fd;
			return;
		}
		listen(fd, SOMAXCONN);
		listener = add_splice(port, fd, LISTENING);
		listener->local = *local;
	}
	if (answer == NET_ACCEPT_SYN)
		setsockopt(listener->fd, SOL_SOCKET, SO_DETACH_FILTER, &(int){ 0 }, sizeof(int));
	else if (setsockopt(listener->fd, SOL_SOCKET, SO_ATTACH_FILTER,
			    &(struct sock_fprog){ 1, &drop }, sizeof(struct sock_fprog)))
		port->relay.error = -errno;
}

static void sweep(struct tcp_port *port)
{
	for (struct splice **link = &port->splices; *link;) {
		struct splice *splice = *link;

		if (splice->fd >= 0) {
			link = &splice->next;
			continue;
		}
		*link = splice->next;
		text_free(&splice->unsent);
		free(splice);
	}
}

static int serve(struct port *base, const struct link_listener *listener)
{
	struct tcp_port *port = (struct tcp_port *)base;
	struct epoll_event ready;

	while (epoll_wait(port->relay.epoll, &ready, 1, 0) == 1) {
		struct splice *splice = ready.data.ptr;

		if (splice->phase == LISTENING)
			accept_all(splice);
		else if (splice->phase == CONNECTING)
			complete_connect(splice);
		else
			exchange(splice);
	}
	sweep(port);
	return relay_deliver(&port->relay, listener);
}

static void close_port(struct port *base)
{
	struct tcp_port *port = (struct tcp_port *)base;

	for (struct splice *splice = port->splices; splice; splice = splice->next)
		finish(splice, !splice->shut);
	sweep(port);
	relay_free(&port->relay);
	free(port);
}

int port_open_tcp(const struct target_file *file, struct port **opened, struct error *error)
{
	struct tcp_port *port = alloc_zeroed(sizeof(*port));

	relay_init(&port->relay, &file->target);
	port->relay.port.serve = serve;
	port->relay.port.close = close_port;
	port->relay.port.steer = steer;
	tcp_listen_everywhere(&port->relay.host, on_syn, port);
	*opened = &port->relay.port;
	return 0;
}
