// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/mads.h"

#include "ibcm/conn.h"
#include "observer/flows.h"

#define ONLY_WHEN_CONNECTED (ONLY(RTU) | ONLY(LAP) | ONLY(APR))
#define DISCONNECTS (ONLY(DREQ) | ONLY(DREP))

enum {
	INITIATOR,
	RESPONDER
};

struct mad_flow {
	struct flow flow;
	struct table_entry entries[2]; /* by side, once its communication id is known */
	uint64_t ids[2];
	uint64_t req_guid, req_qpn, req_psn, req_tid;
	unsigned int sends_allowed, req_sends;
	uint64_t code; /* the first REJ's reason, or the SIDR_REP's status */
};

/* An end of a connection: who it is, whom it talks to, and its id. */
static void make_key(uint8_t key[TABLE_KEY_SIZE], const struct ip_addr *self,
		     const struct ip_addr *peer, uint64_t id, bool sidr)
{
	memcpy(key, self->bytes, 16);
	memcpy(key + 16, peer->bytes, 16);
	store_be(key + 32, 8, (uint64_t)(sidr ? 'S' : 'C') << 56 | id);
}

static void describe_ending(struct mad_flow *mads, uint32_t seen)
{
	struct observed *observed = &mads->flow.observed;
	struct text ending = { 0 };

	if (seen & ONLY(SIDR_REP)) {
		text_add(&ending, "SIDR_REP with status %u", (unsigned int)mads->code);
	} else if (seen & ONLY(REJ)) {
		text_add(&ending, "REJ with reason ");
		wire_print_number(&ending, F_REJ_REASON, mads->code);
	} else if (seen & DISCONNECTS) {
		text_add(&ending,
			 seen & ONLY(DREP) ? "disconnected" : "DREQ, and no DREP in the capture");
	} else {
		text_add(&ending, observed->outcome == OUTCOME_TIMEOUT ? "no answer to any retry"
								       : "no end in the capture");
	}
	observer_set_ending(&mads->flow, text_str(&ending));
	text_free(&ending);
}

static enum outcome outcome_of(const struct mad_flow *mads, uint32_t seen)
{
	if (seen & ONLY(SIDR_REP))
		return mads->code ? OUTCOME_REJECTED : OUTCOME_ESTABLISHED;
	if (seen & ONLY_WHEN_CONNECTED)
		return OUTCOME_ESTABLISHED;
	if (seen & ONLY(REJ))
		return mads->code == IBCM_REJ_TIMEOUT ? OUTCOME_TIMEOUT : OUTCOME_REJECTED;
	/* The RTU may be missing from the capture, or have been lost. */
	if (seen & ONLY(REP) && seen & DISCONNECTS)
		return OUTCOME_ESTABLISHED;
	if (seen == ONLY(REQ) && mads->req_sends > 1 && mads->req_sends >= mads->sends_allowed)
		return OUTCOME_TIMEOUT;
	return OUTCOME_INCOMPLETE;
}

static bool conclude(struct observer *observer, struct flow *flow)
{
	struct mad_flow *mads = (struct mad_flow *)flow;
	uint32_t seen = flow->monitor.sides[0].sent | flow->monitor.sides[1].sent;

	table_remove(&observer->table, &mads->entries[0]);
	table_remove(&observer->table, &mads->entries[1]);
	flow->observed.outcome = outcome_of(mads, seen);
	describe_ending(mads, seen);
	return true;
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
			 id, ids->sidr);
		mads = table_find(&observer->table, key);
		if (!mads)
			continue;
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
		 mads->ids[side], ids->sidr);
	table_add(&observer->table, &mads->entries[side], key, mads);
}

/* Without its REQ or REP, the side that sends first is taken for the initiator. */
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

static void learn_request(struct mad_flow *mads, const struct wire_msg *req)
{
	struct observed *observed = &mads->flow.observed;
	bool sidr = req->type == WIRE_SIDR_REQ;

	if (wire_has(req, sidr ? F_SIDR_REQ_PORT : F_REQ_PORT)) {
		observed->initiator.port =
			wire_get(req, sidr ? F_SIDR_REQ_SOURCE_PORT : F_REQ_SOURCE_PORT);
		observed->responder.port = wire_get(req, sidr ? F_SIDR_REQ_PORT : F_REQ_PORT);
	}
	if (sidr)
		return;
	mads->req_guid = wire_get(req, F_REQ_CA_GUID);
	mads->req_qpn = wire_get(req, F_REQ_QPN);
	mads->req_psn = wire_get(req, F_REQ_PSN);
	mads->req_tid = wire_get(req, F_MAD_TID);
	mads->sends_allowed = 1 + wire_get(req, F_REQ_MAX_CM_RETRIES);
	mads->req_sends++;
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
		learn_request(mads, mad);
	if (mad->type == WIRE_SIDR_REP || (mad->type == WIRE_REJ && !mads->code))
		mads->code = wire_get(mad, ids.sidr ? F_SIDR_REP_STATUS : F_REJ_REASON);
	mads->flow.observed.lids = lids;
	mads->flow.observed.last_frame = observer->frame;
	observer_check(observer, &mads->flow, side, mad, observer->frame);
	if (BIT(mad->type) & (ONLY(REJ) | ONLY(DREP) | ONLY(SIDR_REP)))
		observer_end_flow(observer, &mads->flow);
}
