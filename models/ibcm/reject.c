// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/reject.h"

#include "base/minmax.h"

#define ARI_SIZE 72
#define GID_SIZE 16
#define IP_ERROR_SIZE 4 /* layer, code, the length of a suggestion, and a spare byte */

/* The field of the REQ that a reason is about. Its value stands left-aligned in the ARI. */
static const struct suggestion {
	unsigned int reason;
	enum wire_field_id field;
	size_t offset, len; /* where the ARI holds more than the value */
} suggestions[] = {
	{ 12, F_REQ_REMOTE_GID },
	{ 13, F_REQ_REMOTE_LID },
	{ 14, F_REQ_SL },
	{ 15, F_REQ_TRAFFIC_CLASS },
	{ 16, F_REQ_HOP_LIMIT },
	{ 17, F_REQ_RATE },
	{ 18, F_REQ_ALT_REMOTE_GID },
	{ 19, F_REQ_ALT_REMOTE_LID },
	{ 20, F_REQ_ALT_SL },
	{ 21, F_REQ_ALT_TRAFFIC_CLASS },
	{ 22, F_REQ_ALT_HOP_LIMIT },
	{ 23, F_REQ_ALT_RATE },
	{ IBCM_REJ_CM_REDIRECT, F_REQ_REMOTE_GID, 8, ARI_SIZE }, /* a ClassPortInfo */
	{ IBCM_REJ_PORT_REDIRECT, F_REQ_REMOTE_GID },
	{ 26, F_REQ_MTU },
	{ 29, F_REQ_RNR_RETRY_COUNT },
	{ IBCM_REJ_BAD_CLASS_VERSION, F_MAD_CLASS_VERSION },
	{ 32, F_REQ_FLOW_LABEL },
	{ 33, F_REQ_ALT_FLOW_LABEL },
};

static const struct suggestion *suggestion_of(const struct wire_msg *rej)
{
	for (size_t i = 0; i < ARRAY_SIZE(suggestions); i++)
		if (suggestions[i].reason == wire_get(rej, F_REJ_REASON))
			return &suggestions[i];
	return NULL;
}

static size_t size_of(enum wire_field_id field)
{
	return (wire_field(field)->width + 7) / 8;
}

static unsigned int spare_bits(enum wire_field_id field)
{
	return 8 * size_of(field) - wire_field(field)->width;
}

static void set_ari(struct wire_msg *rej, const uint8_t *ari, size_t len)
{
	wire_set_bytes(rej, F_REJ_ARI, ari, len);
	wire_set(rej, F_REJ_ARI_LENGTH, len);
}

void ibcm_rej_suggest(struct wire_msg *rej, const struct wire_msg *acceptable)
{
	const struct suggestion *row = suggestion_of(rej);
	uint8_t ari[ARI_SIZE] = { 0 };

	if (!row)
		return;
	if (size_of(row->field) == GID_SIZE)
		memcpy(ari + row->offset, wire_get_address(acceptable, row->field).bytes, GID_SIZE);
	else
		store_be(ari, size_of(row->field),
			 wire_get(acceptable, row->field) << spare_bits(row->field));
	set_ari(rej, ari, MAX(row->len, size_of(row->field)));
}

bool ibcm_rej_amend(const struct wire_msg *rej, struct wire_msg *req)
{
	const struct suggestion *row = suggestion_of(rej);
	size_t len;
	const uint8_t *ari = wire_get_bytes(rej, F_REJ_ARI, &len);
	struct ip_addr gid;

	if (!row || MIN(len, wire_get(rej, F_REJ_ARI_LENGTH)) < row->offset + size_of(row->field))
		return false;
	if (size_of(row->field) == GID_SIZE) {
		memcpy(gid.bytes, ari + row->offset, GID_SIZE);
		wire_set_address(req, row->field, &gid);
	} else {
		wire_set(req, row->field,
			 load_be(ari, size_of(row->field)) >> spare_bits(row->field));
	}
	return true;
}

void ibcm_rej_set_reason(struct wire_msg *rej, const struct ibcm_conn *conn, uint64_t reason)
{
	/* A peer that timed out may not know our id, and finds the connection by its GUID. */
	bool timeout = reason == IBCM_REJ_TIMEOUT;
	struct wire_msg acceptable;
	uint8_t guid[sizeof(conn->self.guid)];

	store_be(guid, sizeof(guid), conn->self.guid);
	wire_set(rej, F_REJ_REASON, reason);
	wire_set(rej, F_REJ_MESSAGE, timeout ? IBCM_ABOUT_OTHER : ibcm_conn_rej_subject(conn));
	set_ari(rej, guid, timeout ? sizeof(guid) : 0);
	if (!suggestion_of(rej))
		return;
	ibcm_conn_fill(conn, WIRE_REQ, &acceptable);
	wire_set_address(&acceptable, F_REQ_REMOTE_GID, &conn->self.gid);
	wire_set_address(&acceptable, F_REQ_ALT_REMOTE_GID, &conn->self.gid);
	ibcm_rej_suggest(rej, &acceptable);
}

void ibcm_rej_set_ip_error(struct wire_msg *rej, enum ibcm_ip_error error)
{
	wire_set(rej, F_REJ_REASON, IBCM_REJ_CONSUMER);
	set_ari(rej, (uint8_t[IP_ERROR_SIZE]){ 0, error }, IP_ERROR_SIZE);
}
