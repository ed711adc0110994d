// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/conn.h"

#define PERMISSIVE_LID 0xffff
#define HOP_LIMIT 64
#define RATE_10_GBPS 3
#define DEFAULT_SERVICE_TIMEOUT 24
#define DREQ_TID_MARK ((uint64_t)1 << 32)
#define LAP_TID_MARK ((uint64_t)1 << 48)

enum holder {
	SENDER,
	RECEIVER,
	BOTH
};

#define SENDERS(member) SENDER, offsetof(struct ibcm_side, member)
#define RECEIVERS(member) RECEIVER, offsetof(struct ibcm_side, member)
#define SHARED(member) BOTH, offsetof(struct ibcm_conn, member)
#define PATH_MADS (ONLY(LAP) | ONLY(APR))

/* Each field that mirrors a member. Order matters: the service id decides on the IP CM header. */
static const struct mirror {
	enum wire_field_id field;
	enum holder holder;
	size_t offset;
	uint32_t taught_by; /* the messages that set the member; the rest only repeat it */
	uint32_t only_in;
} mirrors[] = {
	{ F_MAD_TID, SHARED(tid), ONLY(REQ) | ONLY(SIDR_REQ),
	  ~(ONLY(DREQ) | ONLY(DREP) | PATH_MADS) },
	{ F_MAD_TID, SHARED(lap_tid), ONLY(LAP), PATH_MADS },
	{ F_MAD_TID, SENDERS(dreq_tid), ONLY(DREQ), ONLY(DREQ) },
	{ F_MAD_TID, RECEIVERS(dreq_tid), 0, ONLY(DREP) },
	{ F_LOCAL_ID, SENDERS(id), ONLY(REQ) | ONLY(REP), 0 },
	{ F_REMOTE_ID, RECEIVERS(id), 0, 0 },

	{ F_REQ_SERVICE_ID, SHARED(service_id), ONLY(REQ), 0 },
	{ F_REQ_CA_GUID, SENDERS(guid), ONLY(REQ), 0 },
	{ F_REQ_QPN, SENDERS(qpn), ONLY(REQ), 0 },
	{ F_REQ_PSN, SENDERS(psn), ONLY(REQ), 0 },
	{ F_REQ_RESPONDER_RESOURCES, SENDERS(responder_resources), ONLY(REQ), 0 },
	{ F_REQ_INITIATOR_DEPTH, SENDERS(initiator_depth), ONLY(REQ), 0 },
	{ F_REQ_LOCAL_CM_TIMEOUT, SENDERS(cm_timeout), ONLY(REQ), 0 },
	{ F_REQ_REMOTE_CM_TIMEOUT, RECEIVERS(cm_timeout), ONLY(REQ), 0 },
	{ F_REQ_RNR_RETRY_COUNT, SENDERS(rnr_retry_count), ONLY(REQ), 0 },
	{ F_REQ_FLOW_CONTROL, SENDERS(flow_control), ONLY(REQ), 0 },
	{ F_REQ_TRANSPORT, SHARED(transport), ONLY(REQ), 0 },
	{ F_REQ_PKEY, SHARED(pkey), ONLY(REQ), 0 },
	{ F_REQ_MTU, SHARED(mtu), ONLY(REQ), 0 },
	{ F_REQ_RETRY_COUNT, SHARED(retry_count), ONLY(REQ), 0 },
	{ F_REQ_MAX_CM_RETRIES, SHARED(max_cm_retries), ONLY(REQ), 0 },
	{ F_REQ_ACK_TIMEOUT, SHARED(ack_timeout), ONLY(REQ), 0 },
	{ F_REQ_LOCAL_GID, SENDERS(gid), ONLY(REQ), 0 },
	{ F_REQ_REMOTE_GID, RECEIVERS(gid), ONLY(REQ), 0 },
	{ F_REQ_SOURCE_PORT, SENDERS(port), ONLY(REQ), 0 },
	{ F_REQ_SOURCE_IP, SENDERS(gid), 0, 0 },
	{ F_REQ_DESTINATION_IP, RECEIVERS(gid), 0, 0 },

	{ F_REP_CA_GUID, SENDERS(guid), ONLY(REP), 0 },
	{ F_REP_QPN, SENDERS(qpn), ONLY(REP), 0 },
	{ F_REP_PSN, SENDERS(psn), ONLY(REP), 0 },
	{ F_REP_RESPONDER_RESOURCES, SENDERS(responder_resources), ONLY(REP), 0 },
	{ F_REP_INITIATOR_DEPTH, SENDERS(initiator_depth), ONLY(REP), 0 },
	{ F_REP_TARGET_ACK_DELAY, SENDERS(ack_delay), ONLY(REP), 0 },
	{ F_REP_RNR_RETRY_COUNT, SENDERS(rnr_retry_count), ONLY(REP), 0 },
	{ F_REP_FLOW_CONTROL, SENDERS(flow_control), ONLY(REP), 0 },

	{ F_DREQ_REMOTE_QPN, RECEIVERS(qpn), 0, 0 },
	{ F_LAP_REMOTE_QPN, RECEIVERS(qpn), 0, 0 },
	{ F_LAP_REMOTE_CM_TIMEOUT, RECEIVERS(cm_timeout), 0, 0 },
	{ F_LAP_ALT_ACK_TIMEOUT, SHARED(ack_timeout), 0, 0 },
	{ F_LAP_ALT_LOCAL_GID, SENDERS(gid), 0, 0 },
	{ F_LAP_ALT_REMOTE_GID, RECEIVERS(gid), 0, 0 },

	{ F_SIDR_REQUEST_ID, SENDERS(id), ONLY(SIDR_REQ), ONLY(SIDR_REQ) },
	{ F_SIDR_REQUEST_ID, RECEIVERS(id), 0, ONLY(SIDR_REP) },
	{ F_SIDR_REQ_SERVICE_ID, SHARED(service_id), ONLY(SIDR_REQ), 0 },
	{ F_SIDR_REP_SERVICE_ID, SHARED(service_id), 0, 0 },
	{ F_SIDR_REP_QPN, SENDERS(qpn), 0, 0 },
	{ F_SIDR_REQ_SOURCE_PORT, SENDERS(port), 0, 0 },
	{ F_SIDR_REQ_SOURCE_IP, SENDERS(gid), 0, 0 },
	{ F_SIDR_REQ_DESTINATION_IP, RECEIVERS(gid), 0, 0 },
};

void ibcm_conn_init(struct ibcm_conn *conn, uint32_t id, uint64_t guid)
{
	uint64_t random = id;

	*conn = (struct ibcm_conn){
		.self = { .id = id,
			  .guid = guid,
			  .qpn = 0x800000 | (id & 0x3fffff),
			  .psn = random_next(&random) & 0xffffff,
			  .responder_resources = 1,
			  .initiator_depth = 1,
			  .cm_timeout = 20,
			  .ack_delay = 15,
			  .rnr_retry_count = 7,
			  .dreq_tid = DREQ_TID_MARK | id },
		.peer = { .cm_timeout = 20 },
		.tid = id,
		.lap_tid = LAP_TID_MARK | id,
		.pkey = wire_field(F_REQ_PKEY)->initial,
		.mtu = wire_field(F_REQ_MTU)->initial,
		.max_cm_retries = 15,
		.retry_count = 7,
		.ack_timeout = 17,
	};
}

/* Where the mirrored member lies within the connection. */
static size_t member_offset(const struct mirror *mirror, bool sent)
{
	if (mirror->holder == BOTH)
		return mirror->offset;
	if ((mirror->holder == SENDER) == sent)
		return offsetof(struct ibcm_conn, self) + mirror->offset;
	return offsetof(struct ibcm_conn, peer) + mirror->offset;
}

static bool is_in(const struct mirror *mirror, const struct wire_msg *msg)
{
	return (!mirror->only_in || mirror->only_in & BIT(msg->type)) &&
	       wire_has(msg, mirror->field);
}

static void fill_rest(const struct ibcm_conn *conn, struct wire_msg *msg)
{
	unsigned int ip_version = ip_addr_is_v4(&conn->self.gid) ? 4 : 6;

	if (wire_has(msg, F_REQ_IP_VERSION))
		wire_set(msg, F_REQ_IP_VERSION, ip_version);
	if (wire_has(msg, F_SIDR_REQ_IP_VERSION))
		wire_set(msg, F_SIDR_REQ_IP_VERSION, ip_version);

	if (msg->type == WIRE_REQ) {
		wire_set(msg, F_REQ_LOCAL_LID, PERMISSIVE_LID);
		wire_set(msg, F_REQ_REMOTE_LID, PERMISSIVE_LID);
		wire_set(msg, F_REQ_HOP_LIMIT, HOP_LIMIT);
		wire_set(msg, F_REQ_RATE, RATE_10_GBPS);
		wire_set(msg, F_REQ_EXTENDED_TRANSPORT, conn->transport == IBCM_XRC);
	} else if (msg->type == WIRE_REP && conn->transport == IBCM_XRC) {
		/* XRC names its target QP in the field for an EE context. */
		wire_set(msg, F_REP_QPN, 0);
		wire_set(msg, F_REP_EECN, conn->self.qpn);
	} else if (msg->type == WIRE_MRA) {
		wire_set(msg, F_MRA_MESSAGE, conn->active ? IBCM_ABOUT_REP : IBCM_ABOUT_REQ);
		wire_set(msg, F_MRA_SERVICE_TIMEOUT, DEFAULT_SERVICE_TIMEOUT);
	} else if (msg->type == WIRE_REJ) {
		wire_set(msg, F_REJ_REASON, IBCM_REJ_CONSUMER);
		wire_set(msg, F_REJ_MESSAGE, ibcm_conn_rej_subject(conn));
	}
}

void ibcm_conn_fill(const struct ibcm_conn *conn, enum wire_type type, struct wire_msg *msg)
{
	wire_init(msg, type);
	UNROLLED
	for (size_t i = 0; i < ARRAY_SIZE(mirrors); i++) {
		const struct mirror *mirror = &mirrors[i];
		const void *member;

		if (!(wire_field(mirror->field)->types & BIT(type)) || !is_in(mirror, msg))
			continue;
		member = (const char *)conn + member_offset(mirror, true);
		if (wire_field(mirror->field)->kind == WIRE_KIND_ADDRESS)
			wire_set_address(msg, mirror->field, member);
		else
			wire_set(msg, mirror->field, *(const uint64_t *)member);
	}
	fill_rest(conn, msg);
}

void ibcm_conn_learn(struct ibcm_conn *conn, const struct wire_msg *msg, bool sent)
{
	uint32_t type = BIT(msg->type);

	UNROLLED
	for (size_t i = 0; i < ARRAY_SIZE(mirrors); i++) {
		const struct mirror *mirror = &mirrors[i];
		void *member;

		if (!(mirror->taught_by & type) || !is_in(mirror, msg))
			continue;
		member = (char *)conn + member_offset(mirror, sent);
		if (wire_field(mirror->field)->kind == WIRE_KIND_ADDRESS)
			*(struct ip_addr *)member = wire_get_address(msg, mirror->field);
		else
			*(uint64_t *)member = wire_get(msg, mirror->field);
	}
	if (msg->type == WIRE_REQ || msg->type == WIRE_SIDR_REQ)
		conn->active = sent;
	if (msg->type == WIRE_REP)
		conn->replied = true;
	if (msg->type == WIRE_REP && conn->transport == IBCM_XRC)
		(sent ? &conn->self : &conn->peer)->qpn = wire_get(msg, F_REP_EECN);
}

nsec_t ibcm_conn_retry_interval(const struct ibcm_conn *conn, enum wire_type type)
{
	/* The ACK timeout stands in for twice the packet lifetime, which no message carries. */
	if (type == WIRE_REQ || type == WIRE_LAP || type == WIRE_SIDR_REQ)
		return ibcm_time(conn->peer.cm_timeout) + ibcm_time(conn->ack_timeout);
	return ibcm_time(conn->active ? conn->self.cm_timeout : conn->peer.cm_timeout);
}

nsec_t ibcm_conn_time_wait(const struct ibcm_conn *conn)
{
	return ibcm_time(conn->ack_timeout) + (conn->active ? ibcm_time(conn->peer.ack_delay) : 0);
}

enum ibcm_subject ibcm_conn_rej_subject(const struct ibcm_conn *conn)
{
	if (conn->active)
		return conn->replied ? IBCM_ABOUT_REP : IBCM_ABOUT_OTHER;
	return conn->replied ? IBCM_ABOUT_OTHER : IBCM_ABOUT_REQ;
}
