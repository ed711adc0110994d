// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/calls.h"

#include <errno.h>

#include "base/minmax.h"

#define NEXT_LAP_TID ((uint64_t)1 << 32)

static bool is_in(const struct ibcm_id *id, uint32_t states)
{
	return BIT(id->state) & states;
}

struct ibcm_id_attributes ibcm_query_id(const struct ibcm_id *id)
{
	return (struct ibcm_id_attributes){ id->conn.service_id, id->service_mask, id->conn.self.id,
					    id->conn.peer.id };
}

int ibcm_listen(struct ibcm_id *id, uint64_t service_id, uint64_t mask)
{
	bool assign = service_id == IBCM_ASSIGN_SERVICE_ID;

	if (id->state != IBCM_IDLE || (!assign && service_id >> 56 == IBCM_ASSIGN_SERVICE_ID >> 56))
		return -EINVAL;
	mask = mask && !assign ? mask : UINT64_MAX;
	service_id = assign ? service_id | id->conn.self.id : service_id & mask;
	for (const struct ibcm_id *other = id->cm->ids; other; other = other->next)
		if (other->state == IBCM_LISTEN &&
		    !((other->conn.service_id ^ service_id) & other->service_mask & mask))
			return -EADDRINUSE;
	id->conn.service_id = service_id;
	id->service_mask = mask;
	id->state = IBCM_LISTEN;
	return 0;
}

static bool may_send(const struct ibcm_id *id, enum wire_type type, enum ibcm_input call,
		     const struct wire_msg *msg)
{
	if (msg->type != type || msg->len != WIRE_MAD_SIZE ||
	    !ibcm_transition_find(id->state, call))
		return false;
	return wire_next_illegal(msg, 0) == WIRE_FIELD_COUNT;
}

/* These are the CM's to choose, whatever the consumer's draft holds by now. */
static int send_with_our_ids(struct ibcm_id *id, enum ibcm_input call, const struct wire_msg *given)
{
	static const enum wire_field_id ours[] = { F_MAD_TID,	    F_LOCAL_ID,
						   F_REMOTE_ID,	    F_SIDR_REQUEST_ID,
						   F_MRA_MESSAGE,   F_DREQ_REMOTE_QPN,
						   F_LAP_REMOTE_QPN };
	struct wire_msg msg = *given, draft;

	ibcm_draft(id, msg.type, &draft);
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		if (wire_has(&msg, ours[i]))
			wire_set(&msg, ours[i], wire_get(&draft, ours[i]));
	return ibcm_step(id, call, &msg);
}

static int send_plain(struct ibcm_id *id, enum wire_type type, enum ibcm_input call,
		      const struct wire_msg *msg)
{
	return may_send(id, type, call, msg) ? send_with_our_ids(id, call, msg) : -EINVAL;
}

/* The peer may still remember the last attempt, and would take the same id for a repeat of it. */
static void begin_attempt(struct ibcm_id *id)
{
	struct ibcm_conn fresh;

	if (id->spent) {
		ibcm_conn_init(&fresh, id->cm->next_comm_id++, id->cm->guid);
		id->conn.self.id = fresh.self.id;
		id->conn.self.dreq_tid = fresh.self.dreq_tid;
		id->conn.tid = fresh.tid;
		id->conn.lap_tid = fresh.lap_tid;
	}
	id->conn.peer.id = 0;
	id->conn.replied = false;
	id->spent = true;
}

int ibcm_send_req(struct ibcm_id *id, const struct wire_msg *req, bool peer_to_peer)
{
	if (!may_send(id, WIRE_REQ, IBCM_DO_REQ, req) || wire_get(req, F_REQ_TRANSPORT) == IBCM_RD)
		return -EINVAL;
	begin_attempt(id);
	id->peer_to_peer = peer_to_peer;
	return send_with_our_ids(id, IBCM_DO_REQ, req);
}

int ibcm_send_sidr_req(struct ibcm_id *id, const struct wire_msg *sidr_req)
{
	if (!may_send(id, WIRE_SIDR_REQ, IBCM_DO_SIDR_REQ, sidr_req))
		return -EINVAL;
	begin_attempt(id);
	return send_with_our_ids(id, IBCM_DO_SIDR_REQ, sidr_req);
}

int ibcm_send_lap(struct ibcm_id *id, const struct wire_msg *lap)
{
	if (!id->conn.active || !may_send(id, WIRE_LAP, IBCM_DO_LAP, lap))
		return -EINVAL;
	id->conn.lap_tid += NEXT_LAP_TID;
	return send_with_our_ids(id, IBCM_DO_LAP, lap);
}

int ibcm_send_rep(struct ibcm_id *id, const struct wire_msg *rep)
{
	return send_plain(id, WIRE_REP, IBCM_DO_REP, rep);
}

int ibcm_send_rtu(struct ibcm_id *id, const struct wire_msg *rtu)
{
	return send_plain(id, WIRE_RTU, IBCM_DO_RTU, rtu);
}

int ibcm_send_rej(struct ibcm_id *id, const struct wire_msg *rej)
{
	return send_plain(id, WIRE_REJ, IBCM_DO_REJ, rej);
}

int ibcm_send_mra(struct ibcm_id *id, const struct wire_msg *mra)
{
	return send_plain(id, WIRE_MRA, IBCM_DO_MRA, mra);
}

int ibcm_send_dreq(struct ibcm_id *id, const struct wire_msg *dreq)
{
	return send_plain(id, WIRE_DREQ, IBCM_DO_DREQ, dreq);
}

int ibcm_send_drep(struct ibcm_id *id, const struct wire_msg *drep)
{
	return send_plain(id, WIRE_DREP, IBCM_DO_DREP, drep);
}

int ibcm_send_apr(struct ibcm_id *id, const struct wire_msg *apr)
{
	return send_plain(id, WIRE_APR, IBCM_DO_APR, apr);
}

int ibcm_send_sidr_rep(struct ibcm_id *id, const struct wire_msg *sidr_rep)
{
	return send_plain(id, WIRE_SIDR_REP, IBCM_DO_SIDR_REP, sidr_rep);
}

int ibcm_send(struct ibcm_id *id, const struct wire_msg *msg)
{
	static int (*const senders[])(struct ibcm_id *, const struct wire_msg *) = {
		[WIRE_MRA] = ibcm_send_mra,	      [WIRE_REJ] = ibcm_send_rej,
		[WIRE_REP] = ibcm_send_rep,	      [WIRE_RTU] = ibcm_send_rtu,
		[WIRE_DREQ] = ibcm_send_dreq,	      [WIRE_DREP] = ibcm_send_drep,
		[WIRE_SIDR_REQ] = ibcm_send_sidr_req, [WIRE_SIDR_REP] = ibcm_send_sidr_rep,
		[WIRE_LAP] = ibcm_send_lap,	      [WIRE_APR] = ibcm_send_apr,
	};

	if (msg->type > WIRE_APR)
		return -EINVAL;
	return msg->type == WIRE_REQ ? ibcm_send_req(id, msg, false) : senders[msg->type](id, msg);
}

int ibcm_notify(struct ibcm_id *id, enum ibcm_news news)
{
	bool connected = is_in(id, IBCM_CONNECTED_STATES);

	if (news == IBCM_FIRST_PACKET)
		return connected ? -EISCONN : ibcm_step(id, IBCM_DO_NOTIFY, NULL);
	if (!connected || !id->alternate.valid)
		return -EINVAL;
	id->primary = id->alternate;
	id->alternate = (struct ibcm_path){ 0 };
	id->conn.self.gid = id->primary.own_gid;
	id->conn.peer.gid = id->primary.peer_gid;
	id->conn.ack_timeout = id->primary.ack_timeout;
	return 0;
}

/* A starting PSN is the first that the message's receiver will send. UC has no Reads or ACKs. */
static void add_attributes(const struct ibcm_id *id, enum qp_state state,
			   struct ibcm_qp_attributes *attributes)
{
	const struct ibcm_conn *conn = &id->conn;
	bool reliable = conn->transport != IBCM_UC, answered = conn->replied;
	const struct ibcm_side *accepting = conn->active ? &conn->peer : &conn->self;
	/* The REP has the last word on depths. Until then, the REQ's stand. */
	uint32_t ird = conn->active || !answered ? conn->peer.initiator_depth
						 : accepting->responder_resources;
	uint32_t ord = answered ? MIN(conn->self.initiator_depth, conn->peer.responder_resources)
				: conn->peer.responder_resources;

	if (state == QP_INIT) {
		attributes->pkey = conn->pkey;
		attributes->remote_reads =
			reliable &&
			(conn->active && !answered ? conn->self.responder_resources : ird);
	} else if (state == QP_RTR) {
		attributes->path = id->primary;
		attributes->alternate = id->alternate;
		attributes->mtu = conn->mtu;
		attributes->qp.peer_number = conn->peer.qpn;
		attributes->qp.receive_psn = conn->self.psn;
		attributes->qp.ird = reliable ? ird : 0;
	} else {
		attributes->alternate = id->alternate;
		attributes->qp.send_psn = conn->peer.psn;
		attributes->qp.ord = reliable ? ord : 0;
		attributes->retry_count = reliable ? conn->retry_count : 0;
		attributes->rnr_retry_count = reliable ? conn->peer.rnr_retry_count : 0;
		attributes->ack_timeout = reliable ? conn->ack_timeout : 0;
	}
}

int ibcm_qp_attributes(const struct ibcm_id *id, enum qp_state state,
		       struct ibcm_qp_attributes *attributes)
{
	uint32_t states = state == QP_INIT ? IBCM_STATES(REQ_SENT, MRA_LAP_SENT)
					   : IBCM_STATES(REP_RCVD, MRA_LAP_SENT);

	if (state < QP_INIT || state > QP_RTS || !is_in(id, states))
		return -EINVAL;
	*attributes = (struct ibcm_qp_attributes){ .qp = { state, id->conn.self.qpn } };
	add_attributes(id, state, attributes);
	return 0;
}
