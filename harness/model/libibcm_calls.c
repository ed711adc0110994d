// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/libibcm_calls.h"

#include <errno.h>
#include <inttypes.h>

#include "base/minmax.h"

/* An event is in its receiver's terms. */
static const struct {
	const char *key, *field;
} event_fields[] = {
	{ "responder_resources", "initiator_depth" },
	{ "initiator_depth", "responder_resources" },
	{ "local_cm_timeout", "remote_cm_timeout" },
	{ "remote_cm_timeout", "local_cm_timeout" },
	{ "local_gid", "remote_gid" },
	{ "remote_gid", "local_gid" },
	{ "flow_label" },
	{ "traffic_class" },
	{ "sl" },
	{ "rate" },
	{ "pkey" },
	{ "ack_timeout" },
	{ "target_ack_delay" },
	{ "ca_guid" },
	{ "qpn" },
	{ "psn" },
	{ "qkey" },
	{ "transport" },
	{ "retry_count" },
	{ "rnr_retry_count" },
	{ "flow_control" },
	{ "srq" },
	{ "failover" },
	{ "mtu" },
	{ "reason" },
	{ "service_timeout" },
	{ "status" },
	{ "ari" },
	{ "info" },
	{ "private" },
};

/* The field that says how much of another counts, or -ENOENT. */
static int length_field(const struct wire_msg *msg, const char *name)
{
	if (strcmp(name, "ari") != 0 && strcmp(name, "info") != 0)
		return -ENOENT;
	return wire_field_in(msg, *name == 'a' ? "ari_length" : "info_length");
}

static void add_field(struct text *out, const struct ibcm_id *id, const struct wire_msg *msg,
		      const char *key, int field)
{
	const uint8_t *bytes;
	size_t len;

	if (wire_field(field)->kind == WIRE_KIND_ADDRESS) {
		struct ip_addr addr = wire_get_address(msg, field);

		text_add(out, " %s=", key);
		ip_addr_print(out, &addr);
		return;
	}
	if (wire_field(field)->kind != WIRE_KIND_BYTES) {
		text_add(out, " %s=%" PRIu64, key,
			 field == F_REP_QPN ? id->conn.peer.qpn : wire_get(msg, field));
		return;
	}
	bytes = wire_get_bytes(msg, field, &len);
	if (length_field(msg, key) >= 0)
		len = MIN(len, wire_get(msg, length_field(msg, key)));
	text_add(out, " %s=", key);
	text_add_hex(out, bytes, len);
}

/* libibcm knows nothing of an IP CM header. */
static int field_called(const struct wire_msg *msg, const char *name)
{
	int raw = strcmp(name, "private") ? -ENOENT : wire_field_in(msg, "raw_private");

	return raw >= 0 ? raw : wire_field_in(msg, name);
}

static void on_event(struct ibcm_id *id, enum ibcm_event event, const struct wire_msg *cause)
{
	struct model_agent *agent = id->owner;
	bool is_new = model_id_number(agent, id) < 0;
	struct text *out = &agent->output;

	if (is_new)
		model_id_adopt(agent, id);
	text_add(out, "event id=%" PRId64 " type=%s", model_id_number(agent, id),
		 agent_ibcm_event_name(event));
	if (is_new)
		text_add(out, " listener=%" PRId64 " remote_id=%" PRIu64,
			 model_id_number(agent, ibcm_listener_for(id->cm, cause)),
			 id->conn.peer.id);
	for (size_t i = 0; cause && i < ARRAY_SIZE(event_fields); i++) {
		const char *key = event_fields[i].key;
		int field =
			field_called(cause, event_fields[i].field ? event_fields[i].field : key);

		if (field >= 0)
			add_field(out, id, cause, key, field);
	}
	text_add(out, "\n");
}

void model_libibcm_start(struct model_agent *agent)
{
	agent->libibcm = true;
	agent->cm.ib.on_event = on_event;
}

static int set_fields(struct wire_msg *msg, struct arguments *arguments)
{
	const struct line *line = arguments->line;
	uint8_t bytes[LINE_MAX_DATA];

	for (size_t i = 0; i < line->pair_count; i++) {
		const char *key = line->chars + line->pairs[i].key;
		int field = strcmp(key, "port") ? field_called(msg, key) : -ENOENT, len;

		if (field < 0)
			continue;
		if (wire_field(field)->kind != WIRE_KIND_BYTES) {
			wire_set(msg, field, argument_number(arguments, key));
			continue;
		}
		len = argument_bytes(arguments, key, bytes);
		if (len < 0 || wire_set_bytes(msg, field, bytes, len))
			return -EINVAL;
		if (length_field(msg, key) >= 0)
			wire_set(msg, length_field(msg, key), len);
	}
	return 0;
}

/* What decides other fields, or has none of its own in a SIDR_REQ. */
static int set_destination(struct model_request *request)
{
	struct ibcm_conn *conn = &request->ib_id->conn;
	struct arguments *arguments = &request->arguments;
	const char *address = argument_text(arguments, "address");

	if (!address || ip_addr_parse(&conn->peer.gid, address))
		return -EINVAL;
	conn->self.gid = *net_address_facing(&request->agent->cm.host->self, &conn->peer.gid);
	conn->transport = argument_number(arguments, "transport");
	conn->peer.cm_timeout = argument_number(arguments, "remote_cm_timeout");
	conn->max_cm_retries = argument_number(arguments, "max_cm_retries");
	return 0;
}

static int send_message(struct model_request *request, enum wire_type type)
{
	struct arguments *arguments = &request->arguments;
	struct ibcm_id *id = request->ib_id;
	struct wire_msg msg;

	ibcm_draft(id, type, &msg);
	if (set_fields(&msg, arguments))
		return -EINVAL;
	if (type == WIRE_REP && id->conn.transport == IBCM_XRC &&
	    argument_is_given(arguments, "qpn")) {
		wire_set(&msg, F_REP_EECN, wire_get(&msg, F_REP_QPN));
		wire_set(&msg, F_REP_QPN, 0);
	}
	return type == WIRE_REQ
		       ? ibcm_send_req(id, &msg, argument_number(arguments, "peer_to_peer"))
		       : ibcm_send(id, &msg);
}

static int call_cm_req(struct model_request *request)
{
	return set_destination(request) ? -EINVAL : send_message(request, WIRE_REQ);
}

static int call_cm_rep(struct model_request *request)
{
	return send_message(request, WIRE_REP);
}

static int call_cm_rtu(struct model_request *request)
{
	return send_message(request, WIRE_RTU);
}

static int call_cm_mra(struct model_request *request)
{
	return send_message(request, WIRE_MRA);
}

static int call_cm_rej(struct model_request *request)
{
	return send_message(request, WIRE_REJ);
}

static int call_cm_dreq(struct model_request *request)
{
	return send_message(request, WIRE_DREQ);
}

static int call_cm_drep(struct model_request *request)
{
	return send_message(request, WIRE_DREP);
}

static int call_cm_lap(struct model_request *request)
{
	return send_message(request, WIRE_LAP);
}

static int call_cm_apr(struct model_request *request)
{
	return send_message(request, WIRE_APR);
}

static int call_cm_sidr_req(struct model_request *request)
{
	return set_destination(request) ? -EINVAL : send_message(request, WIRE_SIDR_REQ);
}

static int call_cm_sidr_rep(struct model_request *request)
{
	return send_message(request, WIRE_SIDR_REP);
}

static int call_cm_qp_attr(struct model_request *request)
{
	struct text *answer = &request->answer;
	struct ibcm_qp_attributes all;
	int err = ibcm_qp_attributes(request->ib_id, argument_number(&request->arguments, "state"),
				     &all);

	if (err)
		return err;
	text_add(answer,
		 " peer_qpn=%u send_psn=%u receive_psn=%u ird=%u ord=%u mtu=%u "
		 "retry_count=%u rnr_retry_count=%u remote_reads=%u",
		 all.qp.peer_number, all.qp.send_psn, all.qp.receive_psn, all.qp.ird, all.qp.ord,
		 all.mtu, all.retry_count, all.rnr_retry_count, all.remote_reads);
	text_add(
		answer,
		" remote_atomics=%u remote_writes=%u ack_timeout=%u flow_label=%u traffic_class=%u "
		"remote_gid=",
		all.remote_reads, all.qp.state == QP_INIT, all.ack_timeout, all.path.flow_label,
		all.path.traffic_class);
	ip_addr_print(answer, &all.path.peer_gid);
	return 0;
}

static int call_cm_listen(struct model_request *request)
{
	return ibcm_listen(request->ib_id, argument_number(&request->arguments, "service_id"),
			   argument_number(&request->arguments, "mask"));
}

static int call_cm_notify(struct model_request *request)
{
	bool migrated = argument_number(&request->arguments, "migrated");

	return ibcm_notify(request->ib_id, migrated ? IBCM_PATH_MIGRATED : IBCM_FIRST_PACKET);
}

static int call_cm_attr(struct model_request *request)
{
	struct ibcm_id_attributes attributes = ibcm_query_id(request->ib_id);

	text_add(&request->answer, " service_id=0x%" PRIx64 " local_id=%u remote_id=%u",
		 attributes.service_id, attributes.local_id, attributes.remote_id);
	return 0;
}

static int call_cm_destroy(struct model_request *request)
{
	model_id_destroy(request->agent, request->ib_id);
	return 0;
}

const struct model_command model_libibcm_commands[] = {
#define LIBIBCM_CALL(name, command, subject, ...) { #command, CALL_##subject, call_##command },
#include "agent/calls.def"
	{ 0 },
};
