/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The state of the reference rdma_cm: its ids and its queue of events. */

#include "ibcm/ibcm.h"
#include "iwarp/provider.h"

#define RDMACM_MAX_DEPTH MPA_MAX_DEPTH
#define RDMACM_MAX_PRIVATE 255
#define RDMACM_UDP_QKEY 0x01234567

enum rdmacm_event_type {
	RDMACM_CONNECT_REQUEST,
	RDMACM_CONNECT_RESPONSE,
	RDMACM_CONNECT_ERROR,
	RDMACM_UNREACHABLE,
	RDMACM_REJECTED,
	RDMACM_ESTABLISHED,
	RDMACM_DISCONNECTED,
	RDMACM_TIMEWAIT_EXIT,
	RDMACM_DEVICE_REMOVAL,
	RDMACM_RECEIVED, /* a Send arrived on the QP: a completion, in the real API */
};

enum rdmacm_call {
	RDMACM_LISTEN,
	RDMACM_CONNECT,
	RDMACM_ACCEPT,
	RDMACM_REJECT,
	RDMACM_ESTABLISH,
	RDMACM_NOTIFY,
	RDMACM_DISCONNECT,
	RDMACM_POST_SEND,
	RDMACM_CALL_COUNT,
};

struct rdmacm_params {
	struct ip_endpoint address; /* to listen on, or to connect to */
	const void *data;	    /* private data, or a Send's payload */
	size_t len;
	unsigned int responder_resources, initiator_depth;
	unsigned int retry_count, rnr_retry_count;
	unsigned int backlog;	  /* on iWARP; 0 for the default */
	unsigned int ack_timeout; /* 0 leaves it alone, unless has_ack_timeout is set */
	bool without_qp;	  /* the application then answers a REP itself */
	bool datagram; /* the UDP port space, whose services are resolved and not connected */
	bool has_ack_timeout;
	bool dual_stack; /* a listener on a wildcard address takes the other family too */
};

struct rdmacm_event {
	struct rdmacm_event *next;
	enum rdmacm_event_type type;
	struct rdmacm_id *id, *listener;
	int status;
	unsigned int responder_resources, initiator_depth; /* what the peer would need of us */
	uint32_t qpn, qkey;				   /* of a datagram service */
	size_t len;
	uint8_t data[WIRE_MAX_SIZE];
};

struct rdmacm_id {
	struct rdmacm_id *next;
	struct rdmacm *cm;
	void *owner; /* the application's; null on a new request */
	struct ip_endpoint local, remote;
	bool used;    /* it has listened, connected or come from a request */
	bool removed; /* it has lost its device, and can only be destroyed */
	bool listens, has_qp, datagram, dual_stack;
	struct ibcm_id *ib; /* listeners that share a port have one between them */
	struct qp_attributes ib_qp;
	bool ib_ended;
	nsec_t ib_mra_due;
	struct iwcm_id *iw;
	struct iwcm_qp *iw_qp;
	struct iwcm_id *iw_v4; /* the second listener of a dual-stack id */
};

struct rdmacm {
	struct net_host *host;
	const struct rdmacm_transport *transport;
	struct ibcm ib;
	struct mpa_device iw;
	struct rdmacm_id *ids;
	struct rdmacm_event *events;
	uint16_t next_port;
};

struct rdmacm_id *rdmacm_create_id(struct rdmacm *cm, void *owner);

/* Between the files of rdmacm/. Queues an event for the caller to complete. */
struct rdmacm_event *rdmacm_raise(struct rdmacm_id *id, enum rdmacm_event_type type,
				  const void *data, size_t len);
