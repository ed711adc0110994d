// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "iwarp/terms.h"

#include "base/minmax.h"

static const struct {
	enum mpa_rtr rtr;
	enum wire_field_id flag;
	enum wire_type message;
} rtr_types[] = {
	{ MPA_RTR_WRITE, F_MPA_RTR_WRITE, WIRE_WRITE },
	{ MPA_RTR_READ, F_MPA_RTR_READ, WIRE_READ_REQ },
	{ MPA_RTR_SEND, F_MPA_RTR_SEND, WIRE_SEND },
};

struct mpa_terms mpa_terms_read(const struct wire_msg *frame)
{
	struct mpa_terms terms = {
		.revision = wire_get(frame, F_MPA_REVISION),
		.markers = wire_get(frame, F_MPA_MARKERS),
		.crc = wire_get(frame, F_MPA_CRC),
		.reject = wire_get(frame, F_MPA_REJECT),
		.enhanced = wire_get(frame, F_MPA_ENHANCED),
	};

	if (!terms.enhanced)
		return terms;
	terms.peer_to_peer = wire_get(frame, F_MPA_PEER_TO_PEER);
	terms.ird = wire_get(frame, F_MPA_IRD);
	terms.ord = wire_get(frame, F_MPA_ORD);
	for (size_t i = 0; i < ARRAY_SIZE(rtr_types); i++)
		if (terms.peer_to_peer && wire_get(frame, rtr_types[i].flag))
			terms.rtr |= rtr_types[i].rtr;
	return terms;
}

void mpa_terms_write(const struct mpa_terms *terms, enum wire_type type, struct wire_msg *frame)
{
	wire_init(frame, type);
	wire_set(frame, F_MPA_REVISION, terms->revision);
	wire_set(frame, F_MPA_MARKERS, terms->markers);
	wire_set(frame, F_MPA_CRC, terms->crc);
	wire_set(frame, F_MPA_REJECT, terms->reject);
	wire_set(frame, F_MPA_ENHANCED, terms->enhanced);
	if (terms->enhanced) {
		wire_set(frame, F_MPA_PEER_TO_PEER, terms->peer_to_peer);
		wire_set(frame, F_MPA_IRD, terms->ird);
		wire_set(frame, F_MPA_ORD, terms->ord);
		for (size_t i = 0; i < ARRAY_SIZE(rtr_types); i++)
			wire_set(frame, rtr_types[i].flag, !!(terms->rtr & rtr_types[i].rtr));
	}
	wire_seal(frame);
}

struct mpa_terms mpa_terms_answer(const struct mpa_terms *request, unsigned int ird,
				  unsigned int ord, unsigned int rtr)
{
	struct mpa_terms reply = { .revision = request->revision,
				   .crc = true,
				   .enhanced = request->enhanced };

	if (!reply.enhanced)
		return reply;
	reply.peer_to_peer = request->peer_to_peer;
	if (reply.peer_to_peer)
		reply.rtr = request->rtr & rtr ? request->rtr & rtr : rtr;
	if (reply.rtr & MPA_RTR_READ)
		ird = MAX(ird, 1);
	reply.ird = request->ord == MPA_DEPTH_UNSET ? MPA_DEPTH_UNSET : ird;
	reply.ord = request->ird == MPA_DEPTH_UNSET ? MPA_DEPTH_UNSET : MIN(ord, request->ird);
	return reply;
}

enum mpa_rtr mpa_rtr_choose(unsigned int agreed)
{
	for (size_t i = 0; i < ARRAY_SIZE(rtr_types); i++)
		if (agreed & rtr_types[i].rtr)
			return rtr_types[i].rtr;
	return 0;
}

enum wire_type mpa_rtr_message(enum mpa_rtr rtr)
{
	for (size_t i = 0; i < ARRAY_SIZE(rtr_types); i++)
		if (rtr == rtr_types[i].rtr)
			return rtr_types[i].message;
	return WIRE_FPDU;
}

bool mpa_is_rtr(const struct wire_msg *fpdu, unsigned int agreed)
{
	struct wire_msg empty;

	wire_init(&empty, fpdu->type);
	if (fpdu->len != empty.len || (fpdu->type == WIRE_READ_REQ && wire_get(fpdu, F_READ_SIZE)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(rtr_types); i++)
		if (agreed & rtr_types[i].rtr && fpdu->type == rtr_types[i].message)
			return true;
	return false;
}
