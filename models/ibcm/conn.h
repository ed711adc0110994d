/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What one end knows of an InfiniBand connection, and how that maps to and from messages. */

#include "wire/wire.h"

#define IBCM_TCP_PORT_SPACE 0x0106
#define IBCM_UDP_PORT_SPACE 0x0111

enum ibcm_reason {
	IBCM_REJ_TIMEOUT = 4,
	IBCM_REJ_BAD_COMM_ID = 6,
	IBCM_REJ_BAD_SERVICE_ID = 8,
	IBCM_REJ_BAD_TRANSPORT = 9,
	IBCM_REJ_STALE = 10,
	IBCM_REJ_CM_REDIRECT = 24,
	IBCM_REJ_PORT_REDIRECT = 25,
	IBCM_REJ_CONSUMER = 28,
	IBCM_REJ_BAD_CLASS_VERSION = 31,
};

enum ibcm_sidr_status {
	IBCM_SIDR_VALID = 0,
	IBCM_SIDR_NO_SERVICE = 1,
	IBCM_SIDR_REJECTED = 2,
	IBCM_SIDR_BAD_CLASS_VERSION = 5,
};

enum ibcm_transport {
	IBCM_RC,
	IBCM_UC,
	IBCM_RD,
	IBCM_XRC, /* "extended", of which XRC is the only kind */
};

/* The message that a REJ or MRA is about. */
enum ibcm_subject {
	IBCM_ABOUT_REQ,
	IBCM_ABOUT_REP,
	IBCM_ABOUT_OTHER, /* in an MRA, the LAP */
};

/* All are of one width, so that a table can name any of them. */
struct ibcm_side {
	uint64_t id, guid, qpn, psn;
	uint64_t responder_resources, initiator_depth;
	uint64_t cm_timeout; /* how soon this side answers */
	uint64_t ack_delay, rnr_retry_count, flow_control;
	uint64_t dreq_tid;
	uint64_t port;
	struct ip_addr gid;
};

struct ibcm_conn {
	bool active;
	bool replied; /* a REP has passed */
	struct ibcm_side self, peer;
	uint64_t lap_tid, pkey, mtu;
	uint64_t tid, service_id, transport, max_cm_retries, retry_count, ack_timeout;
};

/* What a 5-bit time field stands for: 4.096 microseconds times 2 to its power. */
static inline nsec_t ibcm_time(uint64_t exponent)
{
	return (nsec_t)4096 << (exponent & 31);
}

static inline uint64_t ibcm_service_id(uint16_t port)
{
	return (uint64_t)IBCM_TCP_PORT_SPACE << 16 | port;
}

/* Starts a connection with the values that rdma_cm uses on RoCE, and ids made from @id. */
void ibcm_conn_init(struct ibcm_conn *conn, uint32_t id, uint64_t guid);

/* Makes the message of @type that this end would send now, without private data. */
void ibcm_conn_fill(const struct ibcm_conn *conn, enum wire_type type, struct wire_msg *msg);

/* Records what a message that this end @sent, or else received, says about the connection. */
void ibcm_conn_learn(struct ibcm_conn *conn, const struct wire_msg *msg, bool sent);

/* How long to wait for the answer to a message of @type. */
nsec_t ibcm_conn_retry_interval(const struct ibcm_conn *conn, enum wire_type type);
nsec_t ibcm_conn_time_wait(const struct ibcm_conn *conn);

/* The message that a REJ from this end would refuse now. */
enum ibcm_subject ibcm_conn_rej_subject(const struct ibcm_conn *conn);
