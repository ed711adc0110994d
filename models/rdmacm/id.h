/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The state of the reference rdma_cm: its ids and its queue of events. */

#include "ibcm/ibcm.h"
#include "iwarp/provider.h"
#include "rdmacm/table.h"

#define RDMACM_MAX_DEPTH MPA_MAX_DEPTH
#define RDMACM_MAX_PRIVATE 255
#define RDMACM_MAX_GROUPS 4
#define RDMACM_HOP_LIMIT 64
#define RDMACM_UDP_QKEY 0x01234567

#define RDMACM_IPOIB_PORT_SPACE 0x0002
#define RDMACM_IB_PORT_SPACE 0x013f

enum rdmacm_device {
	RDMACM_NO_DEVICE,
	RDMACM_FIRST_DEVICE,
	RDMACM_SECOND_DEVICE, /* it has the host's second_v4 */
};

/* What a path says beyond its two ends. */
struct rdmacm_path {
	unsigned int mtu; /* InfiniBand's code for it, or 0 if there is no path */
	unsigned int traffic_class;
};

struct rdmacm_ece {
	uint32_t vendor_id, options;
};

struct rdmacm_params {
	struct ip_endpoint address; /* to bind to, to reach, or to join */
	const void *data;	    /* private data, or a Send's payload */
	size_t len;
	unsigned int responder_resources, initiator_depth;
	unsigned int retry_count, rnr_retry_count;
	unsigned int backlog;	  /* 0 for the default */
	unsigned int ack_timeout; /* 0 leaves it alone, unless has_ack_timeout is set */
	bool without_qp;	  /* it creates none; without one, the application answers a REP */
	bool datagram; /* the UDP port space, whose services are resolved and not connected */
	bool has_ack_timeout;
	bool dual_stack; /* a listener on a wildcard address takes the other family too */

	const struct ip_endpoint *source; /* may be null */
	enum rdmacm_device scope;	  /* of a link-local address */
	bool is_gid, unprivileged;
	nsec_t timeout;
	uint64_t value; /* of an option, a reject's reason, or the argument of a user's event */
	int status;	/* of a user's event */
	uint32_t qpn;	/* of an id without a QP; one is made up unless has_qpn is set */
	bool has_qpn, srq, flow_control, send_only;
};

struct rdmacm_event {
	struct rdmacm_event *next;
	enum rdmacm_event_type type;
	struct rdmacm_id *id, *listener;
	int status;
	unsigned int responder_resources, initiator_depth; /* what the peer would need of us */
	uint32_t qpn, qkey;				   /* of the peer */
	size_t len;
	uint8_t data[WIRE_MAX_SIZE];

	unsigned int srq, flow_control, retry_count, rnr_retry_count;
	struct ip_addr remote_gid; /* of a datagram service or a group */
	uint64_t argument;
};

struct rdmacm_group {
	struct ip_addr addr;
	bool send_only;
};

struct rdmacm_id {
	struct rdmacm_id *next;
	struct rdmacm *cm;
	void *owner; /* the application's; null on a new request */
	struct ip_endpoint local, remote;
	bool used, removed, listens; /* these follow `state` */
	bool has_qp, datagram, dual_stack;
	struct ibcm_id *ib; /* listeners that share a port have one between them */
	struct qp_attributes ib_qp;
	bool ib_ended;
	nsec_t ib_mra_due;
	struct iwcm_id *iw;
	struct iwcm_qp *iw_qp;
	struct iwcm_id *iw_v4; /* the second listener of a dual-stack id */

	enum rdmacm_state state;
	enum rdmacm_device device;
	bool holds_port, is_gid;
	unsigned int backlog;
	nsec_t resolve_due;
	struct rdmacm_path path;
	struct rdmacm_ece peer_ece;
	struct rdmacm_group groups[RDMACM_MAX_GROUPS];
	size_t group_count;
	uint32_t receives;

	/* The options */
	bool reuseaddr, has_afonly, has_tos, has_ack_timeout, has_srq;
	uint8_t tos, ack_timeout;

	/* The application sets these itself. A new request has its listener's. */
	uint16_t space;
	enum ibcm_transport transport;
	struct rdmacm_ece ece;
	bool isolated;	   /* it is in a network namespace without interfaces */
	bool holds_events; /* so only rdmacm_take_event() gives them */
};

/* The host's network, as far as ids feel it. All zeros is the usual one. */
struct rdmacm_network {
	bool link_is_down, has_second_device, bindv6only;
	unsigned int mtu, max_backlog, default_tos;
	uint16_t first_port, port_count;
	uint16_t socket_port;		/* which a plain TCP socket holds */
	struct ip_addr added, deleted;	/* addresses of the first interface */
	struct ip_addr routed, gateway; /* without a gateway, the host is unreachable */
};

struct rdmacm {
	struct net_host *host;
	const struct rdmacm_transport *transport;
	struct ibcm ib;
	struct mpa_device iw;
	struct rdmacm_id *ids;
	struct rdmacm_event *events;
	uint16_t next_port;
	enum wire_protocol protocol;
	struct rdmacm_network network;
	size_t resolving; /* ids */
};

struct rdmacm_id *rdmacm_create_id(struct rdmacm *cm, void *owner);

/* The rest is between the files of rdmacm/. */
struct rdmacm_id *rdmacm_create_request(const struct rdmacm_id *listener,
					const struct ip_endpoint *local,
					const struct ip_endpoint *remote);
void rdmacm_enter(struct rdmacm_id *id, enum rdmacm_state state);

/* Moves the id on, and queues an event for the caller to complete. */
struct rdmacm_event *rdmacm_raise(struct rdmacm_id *id, enum rdmacm_event_type type,
				  const void *data, size_t len);
