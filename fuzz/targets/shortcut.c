// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "targets/shortcut.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"

#define MAX_ENDS 256
#define MAX_LISTENERS 64
#define MAX_QUEUED 256

struct end {
	struct tcp_conn conn;
	struct end *peer;
};

/* A MAD for a host, or else an event for an end. */
struct parcel {
	struct net_host *host;
	struct end *end;
	enum tcp_event event;
	struct ip_addr from;
	void *bytes;
	size_t len;
};

static struct {
	struct net_host *hosts[2];
	struct end ends[MAX_ENDS];
	struct {
		struct net_host *host;
		struct tcp_listener listener;
	} listeners[MAX_LISTENERS];
	struct parcel queue[MAX_QUEUED];
	size_t end_count, listener_count, head, tail;
} net;

void shortcut_join(struct net_host *first, struct net_host *second)
{
	net.hosts[0] = first;
	net.hosts[1] = second;
	net.end_count = net.listener_count = 0;
}

static struct net_host *other_than(const struct net_host *host)
{
	return net.hosts[host == net.hosts[0]];
}

static void post(struct parcel parcel)
{
	if (net.tail - net.head == MAX_QUEUED)
		abort();
	net.queue[net.tail++ % MAX_QUEUED] = parcel;
}

static void tell_peer(struct tcp_conn *conn, enum tcp_event event, const void *bytes, size_t len)
{
	struct end *peer = ((struct end *)conn)->peer;

	post((struct parcel){ .end = peer,
			      .event = event,
			      .bytes = len ? alloc_copy(bytes, len) : NULL,
			      .len = len });
}

void __wrap_net_host_send_mad(struct net_host *host, const struct ip_addr *to,
			      const struct wire_msg *mad);

void __wrap_net_host_send_mad(struct net_host *host, const struct ip_addr *to,
			      const struct wire_msg *mad)
{
	struct wire_msg *copy = alloc_copy(mad, sizeof(*mad));

	copy->type = wire_classify_mad(copy);
	post((struct parcel){ other_than(host), .from = *net_address_facing(&host->self, to),
			      .bytes = copy });
}

static struct tcp_listener *listener_for(const struct net_host *host,
					 const struct ip_endpoint *local, bool or_covered)
{
	for (size_t i = 0; i < net.listener_count; i++) {
		struct tcp_listener *each = &net.listeners[i].listener;

		if (net.listeners[i].host == host &&
		    (ip_endpoint_covers(&each->local, local) ||
		     (or_covered && ip_endpoint_covers(local, &each->local))))
			return each;
	}
	return NULL;
}

int tcp_listen(struct net_host *host, const struct ip_endpoint *local, tcp_handler *handler,
	       void *owner)
{
	if (listener_for(host, local, true) || net.listener_count == MAX_LISTENERS)
		return -EADDRINUSE;
	net.listeners[net.listener_count].host = host;
	net.listeners[net.listener_count++].listener =
		(struct tcp_listener){ NULL, *local, handler, owner };
	return 0;
}

void tcp_unlisten(struct net_host *host, const struct ip_endpoint *local)
{
	for (size_t i = 0; i < net.listener_count; i++)
		if (&net.listeners[i].listener == listener_for(host, local, false))
			net.listeners[i].host = NULL;
}

struct tcp_conn *tcp_connect(struct net_host *host, uint16_t local_port,
			     const struct ip_endpoint *remote, tcp_handler *handler, void *owner)
{
	struct ip_endpoint local = { *net_address_facing(&host->self, &remote->addr), local_port };
	struct end *pair = net.ends + net.end_count;

	if ((net.end_count += 2) > MAX_ENDS)
		abort();
	pair[0] = (struct end){ { NULL, host, local, *remote, handler, owner, TCP_PHASE_SYN_SENT },
				pair + 1 };
	pair[1] = (struct end){
		{ NULL, other_than(host), *remote, local, .phase = TCP_PHASE_SYN_SEEN }, pair
	};
	tell_peer(&pair->conn, TCP_ON_SYN, NULL, 0);
	return &pair->conn;
}

void tcp_accept(struct tcp_conn *conn)
{
	conn->phase = TCP_PHASE_OPEN;
	tell_peer(conn, TCP_ON_OPEN, NULL, 0);
}

int tcp_send(struct tcp_conn *conn, const void *bytes, size_t len)
{
	if (conn->phase != TCP_PHASE_OPEN || conn->fin_wanted)
		return -EPIPE;
	tell_peer(conn, TCP_ON_DATA, bytes, len);
	return 0;
}

void tcp_close(struct tcp_conn *conn)
{
	if (conn->phase == TCP_PHASE_OPEN && !conn->fin_wanted)
		tell_peer(conn, TCP_ON_FIN, NULL, 0);
	conn->fin_wanted = true;
}

void tcp_abort(struct tcp_conn *conn)
{
	if (conn->phase != TCP_PHASE_CLOSED)
		tell_peer(conn, TCP_ON_RESET, NULL, 0);
	conn->phase = TCP_PHASE_CLOSED;
}

void tcp_release(struct tcp_conn *conn)
{
	(conn->phase == TCP_PHASE_OPEN ? tcp_close : tcp_abort)(conn);
	conn->handler = NULL;
}

void tcp_input(struct net_host *host, const struct net_packet *packet)
{
	abort();
}

nsec_t tcp_deadline(const struct net_host *host)
{
	return NEVER;
}

void tcp_tick(struct net_host *host)
{
}

void tcp_free(struct net_host *host)
{
}

static void deliver(struct tcp_conn *conn, const struct parcel *parcel)
{
	const struct tcp_listener *listener =
		parcel->event == TCP_ON_SYN ? listener_for(conn->host, &conn->local, false) : NULL;

	if (conn->phase == TCP_PHASE_CLOSED)
		return;
	if (listener) {
		conn->handler = listener->handler;
		conn->owner = listener->owner;
	} else if (parcel->event == TCP_ON_SYN) {
		tcp_abort(conn);
	} else if (parcel->event == TCP_ON_OPEN || parcel->event == TCP_ON_RESET) {
		conn->phase = parcel->event == TCP_ON_OPEN ? TCP_PHASE_OPEN : TCP_PHASE_CLOSED;
	}
	conn->fin_received |= parcel->event == TCP_ON_FIN;
	if (conn->handler)
		conn->handler(conn, parcel->event, parcel->bytes, parcel->len);
}

void shortcut_run(void)
{
	while (net.head != net.tail) {
		struct parcel parcel = net.queue[net.head++ % MAX_QUEUED];

		if (parcel.end)
			deliver(&parcel.end->conn, &parcel);
		else
			parcel.host->receive_mad(parcel.host->mad_owner, &parcel.from,
						 parcel.bytes);
		free(parcel.bytes);
	}
}
