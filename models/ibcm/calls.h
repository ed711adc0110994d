/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The consumer's calls on an id. */

#include "base/qp.h"
#include "ibcm/machine.h"

#define IBCM_ASSIGN_SERVICE_ID ((uint64_t)0x02 << 56)

struct ibcm_id_attributes {
	uint64_t service_id, service_mask;
	uint32_t local_id, remote_id;
};

/* What to give the QP on its way to a state. Members that the state does not need are zero. */
struct ibcm_qp_attributes {
	struct qp_attributes qp;
	uint16_t pkey;
	bool remote_reads;
	unsigned int mtu, retry_count, rnr_retry_count, ack_timeout;
	struct ibcm_path path, alternate;
};

enum ibcm_news {
	IBCM_FIRST_PACKET,
	IBCM_PATH_MIGRATED
};

/*
 * Unless they say otherwise, the calls return 0, or -EINVAL for a state that does not allow the
 * call or a field that holds no legal value. A call that fails changes nothing.
 */

struct ibcm_id_attributes ibcm_query_id(const struct ibcm_id *id);

/* A @mask of 0 means the exact id. Also returns -EADDRINUSE if another listener overlaps. */
int ibcm_listen(struct ibcm_id *id, uint64_t service_id, uint64_t mask);

/* Of two peers that send to each other, the one with the lower CA GUID gets a REQ_RECEIVED. */
int ibcm_send_req(struct ibcm_id *id, const struct wire_msg *req, bool peer_to_peer);
int ibcm_send_rep(struct ibcm_id *id, const struct wire_msg *rep);
int ibcm_send_rtu(struct ibcm_id *id, const struct wire_msg *rtu);
int ibcm_send_rej(struct ibcm_id *id, const struct wire_msg *rej);
int ibcm_send_mra(struct ibcm_id *id, const struct wire_msg *mra);
int ibcm_send_dreq(struct ibcm_id *id, const struct wire_msg *dreq);
int ibcm_send_drep(struct ibcm_id *id, const struct wire_msg *drep);
int ibcm_send_lap(struct ibcm_id *id, const struct wire_msg *lap);
int ibcm_send_apr(struct ibcm_id *id, const struct wire_msg *apr);

/* It goes to conn.peer.gid, since a SIDR_REQ names no path. */
int ibcm_send_sidr_req(struct ibcm_id *id, const struct wire_msg *sidr_req);
int ibcm_send_sidr_rep(struct ibcm_id *id, const struct wire_msg *sidr_rep);

/* Whichever of the above goes with the message's type. A REQ is not peer-to-peer. */
int ibcm_send(struct ibcm_id *id, const struct wire_msg *msg);

/* Also returns -EISCONN for a first packet on a connection that is already established. */
int ibcm_notify(struct ibcm_id *id, enum ibcm_news news);

/* @state is QP_INIT, QP_RTR or QP_RTS. */
int ibcm_qp_attributes(const struct ibcm_id *id, enum qp_state state,
		       struct ibcm_qp_attributes *attributes);
