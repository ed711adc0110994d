/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A host on one Ethernet segment, with an IPv4 and an IPv6 address. It finds its neighbours,
 * carries MADs over RoCEv2 and runs TCP. The owner keeps `now` current, feeds it frames, and
 * calls net_host_tick() when the deadline has come.
 */

#include "net/identity.h"
#include "wire/wire.h"

#define NET_MAX_NEIGHBOURS 32
#define NET_MAX_GROUPS 16
#define NET_MAX_WAITING 16384 /* frames held for one neighbour that has not answered yet */

struct net_neighbour {
	struct ip_addr addr;
	struct net_mac mac;
	bool known;
	unsigned int questions;
	nsec_t ask_again;
	struct net_frame *waiting;
	size_t waiting_count;
};

enum net_syn_answer {
	NET_ACCEPT_SYN,
	NET_REFUSE_SYN,
	NET_IGNORE_SYN,
};

/* Tells a link that has a TCP of its own how SYNs for one of the host's ports are to be met. */
typedef void net_steer(void *link, const struct ip_endpoint *local, enum net_syn_answer answer);

struct net_host {
	struct net_identity self;
	nsec_t now;
	uint64_t random;

	/* It must not feed a frame back into this host before it returns. */
	void (*transmit)(void *link, const uint8_t *frame, size_t len);
	net_steer *steer; /* may be null */
	void *link;

	/* Unless null, the host hears and addresses nobody else. */
	const struct net_identity *only_peer;

	/* Gets every MAD sent to this host, however malformed. May be null. */
	void (*receive_mad)(void *owner, const struct ip_addr *from, const struct wire_msg *mad);
	void *mad_owner;

	struct net_neighbour neighbours[NET_MAX_NEIGHBOURS];
	size_t neighbour_count;
	struct tcp_conn *tcp_conns;
	struct tcp_listener *tcp_listeners;

	/* Gets each RC Send that fits one packet, with `mad_owner`. May be null. */
	void (*receive_send)(void *owner, uint32_t qpn, uint32_t psn, const uint8_t *bytes,
			     size_t len);
	bool hides;	  /* it answers neither ARP nor neighbour discovery */
	uint8_t last_tos; /* of the last TCP or UDP packet for this host */

	/* The multicast groups that it has joined, once for each join. */
	struct ip_addr groups[NET_MAX_GROUPS];
	size_t group_count;
	struct ip_addr queried_group;
	bool group_has_member;
};

/* Saves asking for the MAC address of a peer that has one in its identity. */
void net_host_introduce(struct net_host *host, const struct net_identity *peer);

/* A MAD's frame, with its MAC addresses left blank. */
void net_mad_frame(struct net_frame *frame, const struct ip_endpoint *from,
		   const struct ip_addr *to, const struct wire_msg *mad);

void net_host_input(struct net_host *host, const uint8_t *frame, size_t len);
void net_host_send_mad(struct net_host *host, const struct ip_addr *to, const struct wire_msg *mad);
void net_host_send_rc(struct net_host *host, const struct ip_addr *to, uint32_t qpn, uint32_t psn,
		      const uint8_t *bytes, size_t len);
nsec_t net_host_deadline(const struct net_host *host);
void net_host_tick(struct net_host *host);
void net_host_free(struct net_host *host);
