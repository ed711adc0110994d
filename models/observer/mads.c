// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/mads.h"

#include "base/minmax.h"
#include "ibcm/conn.h"
#include "observer/flows.h"
#include "observer/mad_history.h"
#include "wire/places.h"
#include "wire/roce.h"

#define AWAIT_AN_ANSWER (ONLY(REQ) | ONLY(REP) | ONLY(DREQ) | ONLY(SIDR_REQ))
#define MAD_DATAGRAM_SIZE (NET_UDP_SIZE + ROCE_HEADERS_SIZE + WIRE_MAD_SIZE + ROCE_ICRC_SIZE)
/* The MAD header, both ids and a REJ's reason. */
#define IDENTIFYING_SIZE 36

/* What the number in a key is. */
enum key_kind {
	KEY_CONNECTION = 'C',
	KEY_SIDR = 'S',
	KEY_QP = 'Q',
};

enum {
	INITIATOR,
	RESPONDER
};

struct mad_flow {
	struct flow flow;
	struct table_entry entries[2]; /* by side, once its communication id is known */
	struct table_entry qp;	       /* the REP's, until the RTU */
	uint64_t ids[2];
	uint64_t req_guid, req_qpn, req_psn, req_tid;
	struct mad_history history;
};

/* An end of a connection: who it is, whom it talks to, and its number. */
static void make_key(uint8_t key[TABLE_KEY_SIZE], const struct ip_addr *self,
		     const struct ip_addr *peer, uint32_t number, enum key_kind kind)
{
	uint64_t last = (uint64_t)kind << 56 | number;

	memcpy(key, self->bytes, 16);
	memcpy(key + 16, peer->bytes, 16);
	memcpy(key + 32, &last, sizeof(last));
}

static void conclude(struct observer *observer, struct flow *flow)
{
	struct mad_flow *mads = (struct mad_flow *)flow;

	table_remove(&observer->table, &mads->entries[0]);
	table_remove(&observer->table, &mads->entries[1]);
	table_remove(&observer->table, &mads->qp);
	mad_history_conclude(&mads->history, &flow->observed);
	observer_deliver(observer, flow);
	mad_history_free(&mads->history);
}

/* What one message says about its connection's ends. An id of 0 is none. */
struct mad_ids {
	const struct ip_addr *from, *to;
	uint64_t sender, receiver;
	bool sidr;
};

static struct mad_ids ids_of(const struct ip_addr *from, const struct ip_addr *to,
			     const struct wire_msg *mad)
{
	struct mad_ids ids = { from, to, wire_get(mad, F_LOCAL_ID), 0,
			       wire_has(mad, F_SIDR_REQUEST_ID) };

	if (wire_has(mad, F_REMOTE_ID))
		ids.receiver = wire_get(mad, F_REMOTE_ID);
	if (mad->type == WIRE_SIDR_REP) {
		ids.receiver = ids.sender;
		ids.sender = 0;
	}
	/* Linux leaves other bytes of the REQ where a REJ of it has the sender's id. */
	if (mad->type == WIRE_REJ && ids.receiver)
		ids.sender = 0;
	return ids;
}

/* Finds the connection by the sender's id, or else the receiver's, and which side has sent. */
static struct mad_flow *find(const struct observer *observer, const struct mad_ids *ids, int *side)
{
	for (int by_receiver = 0; by_receiver < 2; by_receiver++) {
		uint64_t id = by_receiver ? ids->receiver : ids->sender;
		uint64_t other = by_receiver ? ids->sender : ids->receiver;
		uint8_t key[TABLE_KEY_SIZE];
		struct mad_flow *mads;
		int named;

		/* A REQ or SIDR_REQ may have 0 for its id. Elsewhere that means unknown. */
		if (!id && (by_receiver ? !ids->sidr : ids->receiver))
			continue;
		make_key(key, by_receiver ? ids->to : ids->from, by_receiver ? ids->from : ids->to,
			 id, ids->sidr ? KEY_SIDR : KEY_CONNECTION);
		mads = table_find(&observer->table, key);
		if (!mads)
			continue;
		observer_prefetch_flow(&mads->flow, sizeof(*mads));
		named = mads->entries[1].owner &&
			!memcmp(mads->entries[1].key, key, TABLE_KEY_SIZE);
		/* An id that is now paired with another has been used again. */
		if (other && mads->ids[!named] && mads->ids[!named] != other)
			continue;
		*side = named ^ by_receiver;
		return mads;
	}
	return NULL;
}

static void learn_id(struct observer *observer, struct mad_flow *mads, int side,
		     const struct mad_ids *ids, bool of_sender)
{
	uint8_t key[TABLE_KEY_SIZE];

	mads->ids[side] = of_sender ? ids->sender : ids->receiver;
	make_key(key, of_sender ? ids->from : ids->to, of_sender ? ids->to : ids->from,
		 mads->ids[side], ids->sidr ? KEY_SIDR : KEY_CONNECTION);
	table_add(&observer->table, &mads->entries[side], key, mads);
}

/* The sides are numbered by a guess at their roles, which later messages may correct. */
static struct mad_flow *begin(struct observer *observer, const struct mad_ids *ids,
			      const struct wire_msg *mad, int *side)
{
	struct mad_flow *mads = observer_add_flow(observer, sizeof(*mads));
	struct observed *observed = &mads->flow.observed;

	*side = mad->type == WIRE_REP || mad->type == WIRE_SIDR_REP ||
		(mad->type == WIRE_REJ && wire_get(mad, F_REJ_MESSAGE) == IBCM_ABOUT_REQ) ||
		(mad->type == WIRE_MRA && wire_get(mad, F_MRA_MESSAGE) == IBCM_ABOUT_REQ);
	mads->flow.conclude = conclude;
	observed->protocol = ids->sidr ? "sidr" : "ibcm";
	observed->initiator.addr = *(*side == INITIATOR ? ids->from : ids->to);
	observed->responder.addr = *(*side == INITIATOR ? ids->to : ids->from);
	return mads;
}

/* An id may be used again once its connection is over, and we may have missed the end. */
static bool is_another_attempt(const struct mad_flow *mads, int side, const struct wire_msg *req)
{
	if (!(mads->flow.monitor.sides[side].sent & ONLY(REQ)))
		return false;
	return mads->req_guid != wire_get(req, F_REQ_CA_GUID) ||
	       mads->req_qpn != wire_get(req, F_REQ_QPN) ||
	       mads->req_tid != wire_get(req, F_MAD_TID) ||
	       (mads->flow.ended && mads->req_psn != wire_get(req, F_REQ_PSN));
}

static void learn_request(struct mad_flow *mads, int side, const struct wire_msg *req)
{
	struct observed *observed = &mads->flow.observed;
	bool sidr = req->type == WIRE_SIDR_REQ;

	if (wire_has(req, sidr ? F_SIDR_REQ_PORT : F_REQ_PORT)) {
		struct ip_endpoint *ends[2] = { &observed->initiator, &observed->responder };

		ends[side]->port = wire_get(req, sidr ? F_SIDR_REQ_SOURCE_PORT : F_REQ_SOURCE_PORT);
		ends[!side]->port = wire_get(req, sidr ? F_SIDR_REQ_PORT : F_REQ_PORT);
	}
	if (sidr)
		return;
	mads->req_guid = wire_get(req, F_REQ_CA_GUID);
	mads->req_qpn = wire_get(req, F_REQ_QPN);
	mads->req_psn = wire_get(req, F_REQ_PSN);
	mads->req_tid = wire_get(req, F_MAD_TID);
}

/* Lets the packets that have no communication id find the connection. */
static void update_entries(struct observer *observer, struct mad_flow *mads,
			   const struct mad_ids *ids, const struct wire_msg *mad)
{
	uint8_t key[TABLE_KEY_SIZE];

	if (BIT(mad->type) & AWAIT_AN_ANSWER)
		make_key(observer->senders[observer->sender_count++ % OBSERVER_MAX_SENDERS],
			 ids->from, ids->to, ids->sender, ids->sidr ? KEY_SIDR : KEY_CONNECTION);
	if (mad->type == WIRE_REP && !mads->history.rep.count) {
		make_key(key, ids->from, ids->to, wire_get(mad, F_REP_QPN), KEY_QP);
		table_add(&observer->table, &mads->qp, key, mads);
	} else if (BIT(mad->type) & (ONLY(RTU) | ONLY(REJ) | ONLY(DREQ))) {
		table_remove(&observer->table, &mads->qp);
	}
}

void observer_see_mad(struct observer *observer, const struct ip_addr *from,
		      const struct ip_addr *to, bool lids, const struct wire_msg *mad)
{
	struct mad_ids ids = ids_of(from, to, mad);
	bool requests = mad->type == WIRE_REQ || mad->type == WIRE_SIDR_REQ;
	struct mad_flow *mads;
	int side = INITIATOR;

	if (mad->type > WIRE_APR) {
		observer->messages[mad->type]++;
		return;
	}
	mads = find(observer, &ids, &side);
	if (mads && mad->type == WIRE_REQ && is_another_attempt(mads, side, mad)) {
		observer_end_flow(observer, &mads->flow);
		mads = NULL;
	}
	if (!mads)
		mads = begin(observer, &ids, mad, &side);
	if (!mads->ids[side] && (ids.sender || requests))
		learn_id(observer, mads, side, &ids, true);
	if (!mads->ids[!side] && ids.receiver)
		learn_id(observer, mads, !side, &ids, false);

	if (requests)
		learn_request(mads, side, mad);
	update_entries(observer, mads, &ids, mad);
	mad_history_add(&mads->history, side, mad, observer->time);
	mads->flow.observed.lids = lids;
	mads->flow.observed.last_frame = observer->frame;
	observer_check(observer, &mads->flow, side, mad, observer->frame);
	if (BIT(mad->type) & (ONLY(REJ) | ONLY(DREP) | ONLY(SIDR_REP)))
		observer_end_flow(observer, &mads->flow);
}

void observer_see_data(struct observer *observer, const struct ip_addr *from,
		       const struct ip_addr *to, uint32_t qpn)
{
	uint8_t key[TABLE_KEY_SIZE];
	struct mad_flow *mads;

	make_key(key, to, from, qpn, KEY_QP);
	mads = table_find(&observer->table, key);
	if (mads)
		mad_history_add_data(&mads->history, observer->time);
}

static struct mad_flow *find_latest(const struct observer *observer, const struct ip_addr *from,
				    const struct ip_addr *to)
{
	for (size_t age = 1; age <= MIN(observer->sender_count, OBSERVER_MAX_SENDERS); age++) {
		const uint8_t *key =
			observer->senders[(observer->sender_count - age) % OBSERVER_MAX_SENDERS];

		if (!memcmp(key, from->bytes, 16) && !memcmp(key + 16, to->bytes, 16))
			return table_find(&observer->table, key);
	}
	return NULL;
}

void observer_see_udp_error(struct observer *observer, const struct net_packet *quoted,
			    const struct icmp_error *error)
{
	size_t len = quoted->payload_len - NET_UDP_SIZE;
	struct mad_flow *mads;
	struct wire_msg mad;
	int side;

	if (load_be(quoted->payload + 2, 2) != ROCE_UDP_PORT ||
	    load_be(quoted->payload + 4, 2) != MAD_DATAGRAM_SIZE)
		return;
	if (len < ROCE_HEADERS_SIZE + IDENTIFYING_SIZE + ROCE_ICRC_SIZE) {
		/* A router need quote no more than the UDP header. */
		mads = find_latest(observer, &quoted->source, &quoted->destination);
	} else if (!roce_decode_transport(&mad, quoted->payload + NET_UDP_SIZE, len) &&
		   mad.type <= WIRE_APR) {
		struct mad_ids ids = ids_of(&quoted->source, &quoted->destination, &mad);

		mads = find(observer, &ids, &side);
	} else {
		return;
	}
	if (mads)
		mads->history.icmp = *error;
}
