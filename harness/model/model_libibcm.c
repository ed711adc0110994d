// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The agent protocol's libibcm calls, for the reference InfiniBand CM. Keys are named like fields.
 */
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "base/minmax.h"
#include "model/model_agent.h"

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
	bool is_new = model_agent_number(agent, id) < 0;
	struct text *out = &agent->output;

	if (is_new)
		model_agent_bind(agent, AGENT_FIRST_CHILD_ID + agent->next_child++, id);
	text_add(out, "event id=%" PRId64 " type=%s", model_agent_number(agent, id),
		 agent_ibcm_event_name(event));
	if (is_new)
		text_add(out, " listener=%" PRId64 " remote_id=%" PRIu64,
			 model_agent_number(agent, ibcm_listener_for(id->cm, cause)),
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

static int set_fields(struct wire_msg *msg, const struct line *line)
{
	uint8_t bytes[LINE_MAX_DATA];

	for (size_t i = 0; i < line->pair_count; i++) {
		const char *key = line->chars + line->pairs[i].key;
		int field = strcmp(key, "port") ? field_called(msg, key) : -ENOENT, len;

		if (field < 0)
			continue;
		if (wire_field(field)->kind != WIRE_KIND_BYTES) {
			wire_set(msg, field, line_number(line, key, 0));
			continue;
		}
		len = line_bytes(line, key, bytes);
		if (len < 0 || wire_set_bytes(msg, field, bytes, len))
			return -EINVAL;
		if (length_field(msg, key) >= 0)
			wire_set(msg, length_field(msg, key), len);
	}
	return 0;
}

/* What decides other fields, or has none of its own in a SIDR_REQ. */
static int aim(struct ibcm_id *id, const struct net_host *host, const struct line *line)
{
	struct ibcm_conn *conn = &id->conn;

	if (!line_value(line, "address") ||
	    ip_addr_parse(&conn->peer.gid, line_value(line, "address")))
		return -EINVAL;
	conn->self.gid = *net_address_facing(&host->self, &conn->peer.gid);
	conn->transport = line_number(line, "transport", IBCM_RC);
	conn->peer.cm_timeout = line_number(line, "remote_cm_timeout", 0);
	conn->max_cm_retries = line_number(line, "max_cm_retries", 0);
	return 0;
}

static int send_message(struct model_agent *agent, struct ibcm_id *id, enum wire_type type,
			const struct line *line)
{
	struct wire_msg msg;

	if ((type == WIRE_REQ || type == WIRE_SIDR_REQ) && aim(id, agent->cm.host, line))
		return -EINVAL;
	ibcm_draft(id, type, &msg);
	if (set_fields(&msg, line))
		return -EINVAL;
	if (type == WIRE_REP && id->conn.transport == IBCM_XRC && line_value(line, "qpn")) {
		wire_set(&msg, F_REP_EECN, wire_get(&msg, F_REP_QPN));
		wire_set(&msg, F_REP_QPN, 0);
	}
	return type == WIRE_REQ ? ibcm_send_req(id, &msg, line_number(line, "peer_to_peer", 0))
				: ibcm_send(id, &msg);
}

static int query_qp(const struct ibcm_id *id, const struct line *line, struct text *answer)
{
	struct ibcm_qp_attributes all;
	int err = ibcm_qp_attributes(id, line_number(line, "state", 0), &all);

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

static int call_on(struct model_agent *agent, struct ibcm_id *id, const char *verb,
		   const struct line *line, struct text *answer)
{
	struct ibcm_id_attributes attributes = ibcm_query_id(id);

	for (int type = 0; type <= WIRE_APR; type++)
		if (!strcasecmp(verb, wire_type_name(type)))
			return send_message(agent, id, type, line);
	if (!strcmp(verb, "listen"))
		return ibcm_listen(id, line_number(line, "service_id", 0),
				   line_number(line, "mask", 0));
	if (!strcmp(verb, "notify"))
		return ibcm_notify(id, line_number(line, "migrated", 0) ? IBCM_PATH_MIGRATED
									: IBCM_FIRST_PACKET);
	if (!strcmp(verb, "qp_attr"))
		return query_qp(id, line, answer);
	if (strcmp(verb, "attr") != 0)
		return -EOPNOTSUPP;
	text_add(answer, " service_id=0x%" PRIx64 " local_id=%u remote_id=%u",
		 attributes.service_id, attributes.local_id, attributes.remote_id);
	return 0;
}

int model_libibcm_call(struct model_agent *agent, const struct line *line, struct text *answer)
{
	int64_t number = line_number(line, "id", -1);
	struct model_binding *binding = model_agent_find(agent, number);
	const char *verb = line_command(line) + strlen("cm_");

	if (strncmp(line_command(line), "cm_", strlen("cm_")) != 0)
		return -EOPNOTSUPP;
	if (!strcmp(verb, "listen") || !strcmp(verb, "req") || !strcmp(verb, "sidr_req")) {
		if (binding)
			return -EBADF;
		model_agent_bind(agent, number, ibcm_create_id(&agent->cm.ib, agent));
		binding = model_agent_find(agent, number);
	}
	if (!binding)
		return -EBADF;
	if (strcmp(verb, "destroy") != 0)
		return call_on(agent, binding->id, verb, line, answer);
	model_agent_destroy(agent, binding);
	return 0;
}
