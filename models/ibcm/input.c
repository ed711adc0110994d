// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/input.h"

#include "ibcm/reject.h"

#define METHOD_GET 0x01
#define METHOD_SEND 0x03
#define METHOD_GET_RESPONSE 0x81
#define STATUS_BAD_VERSION 0x0004
#define STATUS_BAD_ATTRIBUTE 0x000c
#define CAPABILITIES (BIT(9) | BIT(11) | BIT(12) | BIT(13) | BIT(14)) /* RC, ECE, UC, SIDR, XRC */
#define RESPONSE_TIME 20

/* The states in which the peer's QP counts as connected. */
#define QP_IN_USE IBCM_STATES(REQ_SENT, TIME_WAIT)

static bool is_for_a_cm(const struct wire_msg *mad)
{
	for (enum wire_field_id id = F_BTH_OPCODE; id <= F_MAD_CLASS; id++)
		if (!wire_is_legal(mad, id))
			return false;
	return mad->len == WIRE_MAD_SIZE;
}

static bool knows_peer(const struct ibcm_id *id, uint32_t states)
{
	return BIT(id->state) & states && (!id->conn.active || id->conn.replied);
}

static bool is_peer(const struct ibcm_id *id, uint64_t guid, uint64_t comm_id)
{
	return knows_peer(id, QP_IN_USE | BIT(IBCM_REJ_SENT)) && id->conn.peer.guid == guid &&
	       id->conn.peer.id == comm_id;
}

/* What picks an id out. It is read once, since a crowd has thousands of ids to compare it with. */
struct key {
	const struct wire_msg *mad;
	const struct ip_addr *from; /* may be null */
	uint64_t sender, receiver, guid;
	uint32_t qpn, xrc_qpn;
};

static uint32_t sender_qpn(const struct wire_msg *mad, enum ibcm_transport transport)
{
	struct ibcm_conn named = { .transport = transport };

	ibcm_conn_learn(&named, mad, false);
	return named.peer.qpn;
}

static struct key read_key(const struct ip_addr *from, const struct wire_msg *mad)
{
	struct key key = { mad, from };

	if (wire_has(mad, F_LOCAL_ID))
		key.sender = wire_get(mad, F_LOCAL_ID);
	if (wire_has(mad, F_REMOTE_ID))
		key.receiver = wire_get(mad, F_REMOTE_ID);
	if (mad->type == WIRE_REQ || mad->type == WIRE_REP) {
		key.guid = wire_get(mad, mad->type == WIRE_REQ ? F_REQ_CA_GUID : F_REP_CA_GUID);
		key.qpn = sender_qpn(mad, IBCM_RC);
		key.xrc_qpn = sender_qpn(mad, IBCM_XRC);
	}
	return key;
}

static bool is_named_by(const struct ibcm_id *id, const struct key *key)
{
	const struct wire_msg *mad = key->mad;

	if (mad->type == WIRE_REJ && !key->receiver &&
	    wire_get(mad, F_REJ_REASON) == IBCM_REJ_TIMEOUT)
		return is_peer(id, wire_get(mad, F_REJ_ARI_GUID), key->sender);
	if (id->conn.self.id != key->receiver || !wire_has(mad, F_REMOTE_ID) ||
	    !(BIT(id->state) & QP_IN_USE) || (mad->type == WIRE_REP && !id->conn.active))
		return false;
	/* A DREP must name the DREQ's sender, which only the DREQ itself then tells. */
	if (!knows_peer(id, QP_IN_USE))
		return mad->type != WIRE_DREQ;
	/* A REJ may leave the sender's id out. */
	return id->conn.peer.id == key->sender || (mad->type == WIRE_REJ && !key->sender);
}

static bool owns(const struct ibcm_id *id, const struct key *key)
{
	switch (key->mad->type) {
	case WIRE_REQ:
		return is_peer(id, key->guid, key->sender);
	case WIRE_SIDR_REQ:
		/* Requesters pick their ids without knowing of each other. */
		return BIT(id->state) & IBCM_STATES(SIDR_RCVD, SIDR_ANSWERED) && key->from &&
		       ip_addr_equal(&id->conn.peer.gid, key->from) &&
		       id->conn.peer.id == wire_get(key->mad, F_SIDR_REQUEST_ID);
	case WIRE_SIDR_REP:
		return id->state == IBCM_SIDR_SENT &&
		       id->conn.self.id == wire_get(key->mad, F_SIDR_REQUEST_ID);
	default:
		return is_named_by(id, key);
	}
}

/* REQ and SIDR_REQ keep the service id in the same place. */
static bool listens_for(const struct ibcm_id *id, const struct key *key)
{
	const struct wire_msg *mad = key->mad;

	return id->state == IBCM_LISTEN && (mad->type == WIRE_REQ || mad->type == WIRE_SIDR_REQ) &&
	       (wire_get(mad, F_REQ_SERVICE_ID) & id->service_mask) == id->conn.service_id;
}

static bool is_peer_to_peer_req(const struct ibcm_id *id, const struct key *key)
{
	return id->peer_to_peer && BIT(id->state) & IBCM_STATES(REQ_SENT, REP_WAIT) &&
	       id->conn.service_id == wire_get(key->mad, F_REQ_SERVICE_ID) &&
	       ip_addr_equal(&id->conn.peer.gid, key->from);
}

static bool is_connected_to_its_qp(const struct ibcm_id *id, const struct key *key)
{
	return id->conn.peer.qpn == (id->conn.transport == IBCM_XRC ? key->xrc_qpn : key->qpn) &&
	       knows_peer(id, QP_IN_USE) && id->conn.peer.guid == key->guid;
}

static struct ibcm_id *find(const struct ibcm *cm,
			    bool (*test)(const struct ibcm_id *id, const struct key *key),
			    const struct ip_addr *from, const struct wire_msg *mad)
{
	const struct key key = read_key(from, mad);
	struct ibcm_id *id = cm->ids;

	while (id && !test(id, &key))
		id = id->next;
	return id;
}

struct ibcm_id *ibcm_listener_for(const struct ibcm *cm, const struct wire_msg *request)
{
	return find(cm, listens_for, NULL, request);
}

bool ibcm_is_addressed(const struct ibcm *cm, const struct wire_msg *mad)
{
	return find(cm, owns, NULL, mad) || ibcm_listener_for(cm, mad);
}

static enum ibcm_input classify_rej(const struct ibcm_id *id, const struct wire_msg *rej)
{
	uint64_t reason = wire_get(rej, F_REJ_REASON);

	/* The other peer may simply not have started yet. */
	if (id->peer_to_peer && reason == IBCM_REJ_BAD_SERVICE_ID)
		return IBCM_NO_INPUT;
	return reason == IBCM_REJ_STALE ? IBCM_GOT_REJ_AS_STALE : IBCM_GOT_REJ;
}

static enum ibcm_input classify(const struct ibcm_id *id, const struct wire_msg *mad)
{
	static const enum ibcm_input mra_inputs[] = { IBCM_GOT_MRA_OF_REQ, IBCM_GOT_MRA_OF_REP,
						      IBCM_GOT_MRA_OF_LAP, IBCM_NO_INPUT };
	static const enum ibcm_input plain[] = {
		[WIRE_REQ] = IBCM_GOT_SAME_REQ,
		[WIRE_REP] = IBCM_GOT_REP,
		[WIRE_RTU] = IBCM_GOT_RTU,
		[WIRE_DREP] = IBCM_GOT_DREP,
		[WIRE_SIDR_REQ] = IBCM_GOT_SAME_SIDR_REQ,
		[WIRE_SIDR_REP] = IBCM_GOT_SIDR_REP,
	};
	bool about_last_lap = wire_get(mad, F_MAD_TID) == id->conn.lap_tid;

	switch (mad->type) {
	case WIRE_MRA:
		return mra_inputs[wire_get(mad, F_MRA_MESSAGE)];
	case WIRE_REJ:
		return classify_rej(id, mad);
	case WIRE_DREQ:
		return wire_get(mad, F_DREQ_REMOTE_QPN) == id->conn.self.qpn ? IBCM_GOT_DREQ
									     : IBCM_NO_INPUT;
	case WIRE_LAP:
		if (id->conn.active || wire_get(mad, F_LAP_REMOTE_QPN) != id->conn.self.qpn)
			return IBCM_NO_INPUT;
		return about_last_lap && id->proposed.valid ? IBCM_GOT_SAME_LAP : IBCM_GOT_NEW_LAP;
	case WIRE_APR:
		/* The answer to an earlier LAP must not load this one's path. */
		return about_last_lap ? IBCM_GOT_APR : IBCM_NO_INPUT;
	default:
		return plain[mad->type];
	}
}

/* Answers through an id that lasts for this message only, and that mirrors what it names. */
static void answer_unmatched(struct ibcm *cm, const struct ip_addr *from,
			     const struct wire_msg *mad, enum ibcm_input input)
{
	struct ibcm_id id = { .cm = cm, .conn.active = mad->type == WIRE_REP };

	ibcm_conn_learn(&id.conn, mad, false);
	id.conn.tid = wire_get(mad, F_MAD_TID);
	id.conn.self.id = wire_has(mad, F_REMOTE_ID) ? wire_get(mad, F_REMOTE_ID) : 0;
	id.conn.peer.id = wire_get(mad, F_LOCAL_ID);
	id.conn.peer.gid = *from;
	ibcm_step(&id, input, mad);
}

static void offer_to_listener(struct ibcm *cm, const struct ip_addr *from,
			      const struct wire_msg *mad)
{
	const struct ibcm_id *listener = ibcm_listener_for(cm, mad);
	bool sidr = mad->type == WIRE_SIDR_REQ;
	struct ibcm_id *id;

	if (!listener) {
		answer_unmatched(cm, from, mad,
				 sidr ? IBCM_GOT_UNSERVED_SIDR_REQ : IBCM_GOT_UNSERVED_REQ);
	} else if (cm->id_count < IBCM_MAX_IDS) {
		id = ibcm_create_id(cm, listener->owner);
		id->conn.peer.gid = *from;
		id->spent = true;
		ibcm_step(id, sidr ? IBCM_GOT_NEW_SIDR_REQ : IBCM_GOT_NEW_REQ, mad);
	}
}

static bool yields_to(const struct ibcm_side *self, const struct wire_msg *req)
{
	uint64_t guid = wire_get(req, F_REQ_CA_GUID);

	return self->guid != guid ? self->guid < guid : self->qpn < wire_get(req, F_REQ_QPN);
}

static void input_new_req(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *req)
{
	struct ibcm_id *old = find(cm, is_connected_to_its_qp, from, req);
	struct ibcm_id *peer = find(cm, is_peer_to_peer_req, from, req);

	if (old) {
		answer_unmatched(cm, from, req, IBCM_GOT_STALE_REQ);
		ibcm_step(old, IBCM_PEER_QP_REUSED, NULL);
	} else if (!peer) {
		offer_to_listener(cm, from, req);
	} else if (yields_to(&peer->conn.self, req)) {
		ibcm_step(peer, IBCM_GOT_WINNING_REQ, req);
	}
}

static void input_first_rep(struct ibcm_id *id, const struct wire_msg *rep)
{
	struct ibcm_id *old = find(id->cm, is_connected_to_its_qp, NULL, rep);

	ibcm_step(id, old ? IBCM_GOT_STALE_REP : IBCM_GOT_REP, rep);
	if (old)
		ibcm_step(old, IBCM_PEER_QP_REUSED, NULL);
}

static void input_unmatched(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *mad)
{
	if (mad->type == WIRE_REQ)
		input_new_req(cm, from, mad);
	else if (mad->type == WIRE_SIDR_REQ)
		offer_to_listener(cm, from, mad);
	else if (mad->type == WIRE_REP || mad->type == WIRE_DREQ)
		answer_unmatched(cm, from, mad,
				 mad->type == WIRE_REP ? IBCM_GOT_REP : IBCM_GOT_DREQ);
}

static void answer_get(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *get)
{
	struct wire_msg response;

	wire_init(&response, get->type);
	wire_set(&response, F_MAD_METHOD, METHOD_GET_RESPONSE);
	wire_set(&response, F_MAD_TID, wire_get(get, F_MAD_TID));
	wire_set(&response, F_MAD_ATTRIBUTE, wire_get(get, F_MAD_ATTRIBUTE));
	if (!wire_is_legal(get, F_MAD_CLASS_VERSION)) {
		wire_set(&response, F_MAD_STATUS, STATUS_BAD_VERSION);
	} else if (get->type != WIRE_CLASS_PORT_INFO) {
		wire_set(&response, F_MAD_STATUS, STATUS_BAD_ATTRIBUTE);
	} else {
		wire_set(&response, F_CPI_INFO_BASE_VERSION,
			 wire_get(&response, F_MAD_BASE_VERSION));
		wire_set(&response, F_CPI_INFO_CLASS_VERSION,
			 wire_get(&response, F_MAD_CLASS_VERSION));
		wire_set(&response, F_CPI_CAPABILITIES, CAPABILITIES);
		wire_set(&response, F_CPI_RESPONSE_TIME, RESPONSE_TIME);
	}
	cm->send(cm->link, from, &response);
}

void ibcm_input(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *mad)
{
	struct ibcm_id *id;

	if (!is_for_a_cm(mad))
		return;
	if (wire_get(mad, F_MAD_METHOD) == METHOD_GET)
		answer_get(cm, from, mad);
	if (wire_get(mad, F_MAD_METHOD) != METHOD_SEND)
		return;
	if (!wire_is_legal(mad, F_MAD_CLASS_VERSION)) {
		if (mad->type == WIRE_REQ || mad->type == WIRE_SIDR_REQ)
			answer_unmatched(cm, from, mad,
					 mad->type == WIRE_REQ ? IBCM_GOT_FOREIGN_REQ
							       : IBCM_GOT_FOREIGN_SIDR_REQ);
		return;
	}
	id = find(cm, owns, from, mad);
	if (!id)
		input_unmatched(cm, from, mad);
	else if (mad->type == WIRE_REP && !id->conn.replied)
		input_first_rep(id, mad);
	else
		ibcm_step(id, classify(id, mad), mad);
}
