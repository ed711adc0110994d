// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding the connection that a received MAD belongs to, and the input that it stands for. */
#include "ibcm/ibcm.h"

static bool is_well_formed(const struct wire_msg *mad)
{
	for (enum wire_field_id id = F_BTH_OPCODE; id <= F_MAD_MODIFIER; id++)
		if (!wire_is_legal(mad, id))
			return false;
	return mad->len == WIRE_MAD_SIZE && wire_has(mad, F_LOCAL_ID) &&
	       wire_get(mad, F_MAD_METHOD) == wire_field(F_MAD_METHOD)->initial;
}

static bool knows_peer(const struct ibcm_id *id)
{
	return id->state != IBCM_IDLE && id->state != IBCM_LISTEN &&
	       (!id->conn.active || id->conn.replied);
}

static struct ibcm_id *find_by_peer(const struct ibcm *cm, uint64_t guid, uint64_t comm_id)
{
	struct ibcm_id *id = cm->ids;

	while (id && !(knows_peer(id) && id->conn.peer.guid == guid && id->conn.peer.id == comm_id))
		id = id->next;
	return id;
}

static struct ibcm_id *find_by_peer_qp(const struct ibcm *cm, uint64_t guid, uint64_t qpn)
{
	struct ibcm_id *id = cm->ids;

	while (id && !(knows_peer(id) && id->conn.peer.guid == guid && id->conn.peer.qpn == qpn))
		id = id->next;
	return id;
}

static struct ibcm_id *find_listener(const struct ibcm *cm, const struct wire_msg *req)
{
	uint64_t service_id = wire_get(req, F_REQ_SERVICE_ID);
	struct ibcm_id *id = cm->ids;

	while (id && !(id->state == IBCM_LISTEN && id->conn.service_id == service_id))
		id = id->next;
	return id;
}

static bool is_named_by(const struct ibcm_id *id, const struct wire_msg *mad)
{
	uint64_t sender = wire_get(mad, F_LOCAL_ID);

	if (id->state == IBCM_IDLE || id->state == IBCM_LISTEN)
		return false;
	if (mad->type == WIRE_REP && !id->conn.active)
		return false;
	/* A REJ may leave the sender's id out. */
	return !knows_peer(id) || id->conn.peer.id == sender || (mad->type == WIRE_REJ && !sender);
}

static struct ibcm_id *find_connection(const struct ibcm *cm, const struct wire_msg *mad)
{
	uint64_t comm_id = wire_get(mad, F_REMOTE_ID);

	if (mad->type == WIRE_REQ)
		return find_by_peer(cm, wire_get(mad, F_REQ_CA_GUID), wire_get(mad, F_LOCAL_ID));
	if (mad->type == WIRE_REJ && !comm_id && wire_get(mad, F_REJ_REASON) == IBCM_REJ_TIMEOUT)
		return find_by_peer(cm, wire_get(mad, F_REJ_ARI_GUID), wire_get(mad, F_LOCAL_ID));
	for (struct ibcm_id *id = cm->ids; id; id = id->next)
		if (id->conn.self.id == comm_id && is_named_by(id, mad))
			return id;
	return NULL;
}

bool ibcm_is_addressed(const struct ibcm *cm, const struct wire_msg *mad)
{
	return wire_has(mad, F_LOCAL_ID) &&
	       (find_connection(cm, mad) || (mad->type == WIRE_REQ && find_listener(cm, mad)));
}

static enum ibcm_input classify(const struct wire_msg *mad)
{
	static const enum ibcm_input mra_inputs[] = { IBCM_GOT_MRA_OF_REQ, IBCM_GOT_MRA_OF_REP,
						      IBCM_NO_INPUT, IBCM_NO_INPUT };

	switch (mad->type) {
	case WIRE_REQ:
		return IBCM_GOT_SAME_REQ;
	case WIRE_MRA:
		return mra_inputs[wire_get(mad, F_MRA_MESSAGE)];
	case WIRE_REJ:
		return wire_get(mad, F_REJ_REASON) == IBCM_REJ_STALE ? IBCM_GOT_REJ_AS_STALE
								     : IBCM_GOT_REJ;
	case WIRE_REP:
		return IBCM_GOT_REP;
	case WIRE_RTU:
		return IBCM_GOT_RTU;
	case WIRE_DREQ:
		return IBCM_GOT_DREQ;
	case WIRE_DREP:
		return IBCM_GOT_DREP;
	default:
		return IBCM_NO_INPUT;
	}
}

/* Answers through an id that lasts for this message only, and that mirrors what it names. */
static void answer_unmatched(struct ibcm *cm, const struct ip_addr *from,
			     const struct wire_msg *mad, enum ibcm_input input)
{
	struct ibcm_id id = { .cm = cm, .conn.active = mad->type == WIRE_REP };

	ibcm_conn_learn(&id.conn, mad, false);
	id.conn.tid = wire_get(mad, F_MAD_TID);
	id.conn.self.id = mad->type == WIRE_REQ ? 0 : wire_get(mad, F_REMOTE_ID);
	id.conn.peer.id = wire_get(mad, F_LOCAL_ID);
	id.conn.peer.gid = *from;
	ibcm_step(&id, input, mad, NULL);
}

static void input_new_req(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *req)
{
	struct ibcm_id *old =
		find_by_peer_qp(cm, wire_get(req, F_REQ_CA_GUID), wire_get(req, F_REQ_QPN));
	const struct ibcm_id *listener = find_listener(cm, req);

	if (old) {
		answer_unmatched(cm, from, req, IBCM_GOT_STALE_REQ);
		ibcm_step(old, IBCM_PEER_QP_REUSED, NULL, NULL);
	} else if (!listener) {
		answer_unmatched(cm, from, req, IBCM_GOT_UNSERVED_REQ);
	} else if (cm->id_count < IBCM_MAX_IDS) {
		ibcm_step(ibcm_create_id(cm, listener->owner), IBCM_GOT_NEW_REQ, req, NULL);
	}
}

static void input_first_rep(struct ibcm_id *id, const struct wire_msg *rep)
{
	struct ibcm_id *old =
		find_by_peer_qp(id->cm, wire_get(rep, F_REP_CA_GUID), wire_get(rep, F_REP_QPN));

	ibcm_step(id, old ? IBCM_GOT_STALE_REP : IBCM_GOT_REP, rep, NULL);
	if (old)
		ibcm_step(old, IBCM_PEER_QP_REUSED, NULL, NULL);
}

void ibcm_input(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *mad)
{
	struct ibcm_id *id;

	if (!is_well_formed(mad))
		return;
	id = find_connection(cm, mad);
	if (!id && mad->type == WIRE_REQ)
		input_new_req(cm, from, mad);
	else if (!id)
		answer_unmatched(cm, from, mad, classify(mad));
	else if (mad->type == WIRE_REP && !knows_peer(id))
		input_first_rep(id, mad);
	else if (mad->type != WIRE_DREQ || wire_get(mad, F_DREQ_REMOTE_QPN) == id->conn.self.qpn)
		ibcm_step(id, classify(mad), mad, NULL);
}
