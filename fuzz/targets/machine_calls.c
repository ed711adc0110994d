// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The device's application, at both levels. A request is the connection's that drew it. */
#include "targets/machine.h"

static const struct setting *argument(const struct input_step *step, const char *name)
{
	for (size_t i = 0; i < step->count; i++)
		if (same_name(step->settings[i].parameter->key.name, name))
			return &step->settings[i];
	return NULL;
}

static uint64_t number(const struct input_step *step, const char *name, uint64_t otherwise)
{
	const struct setting *setting = step->count ? argument(step, name) : NULL;

	return setting ? setting->number : otherwise;
}

static bool is_libibcm(const struct machine *machine)
{
	return machine->input->dialect == DIALECT_LIBIBCM;
}

static void on_ibcm_event(struct ibcm_id *id, enum ibcm_event event, const struct wire_msg *cause)
{
	struct machine *machine = id->owner;

	if (event == IBCM_REQ_RECEIVED || event == IBCM_SIDR_REQ_RECEIVED)
		machine->acting->id = id;
}

void machine_start_application(struct machine *machine)
{
	/* The family makes no difference to MPA, so its flag serves to vary the device. */
	machine->cm.iw.settings.markers = machine->input->ipv6;
	if (!is_libibcm(machine))
		return;
	machine->cm.ib.on_event = on_ibcm_event;
	machine->tester.service_base = TESTER_PLAIN_SERVICES;
}

void machine_take_events(struct machine *machine)
{
	static struct rdmacm_event event;

	while (rdmacm_next_event(&machine->cm, &event))
		if (event.listener)
			machine->acting->id = event.id;
}

static void call_rdmacm(struct machine *machine, struct rdmacm_id *id,
			const struct input_step *step)
{
	const struct machine_conn *conn = machine->acting;
	const struct setting *data =
		step->count ? argument(step, step->operation->parameters->key.name) : NULL;
	int call = rdmacm_call_named(step->operation->name);
	struct rdmacm_params params = {
		.address = { conn->wire->ib.self.gid, conn->wire->ib.self.port },
		.responder_resources = number(step, "responder_resources", 1),
		.initiator_depth = number(step, "initiator_depth", 1),
		.retry_count = number(step, "retry_count", 7),
		.rnr_retry_count = number(step, "rnr_retry_count", 7),
		.backlog = number(step, "backlog", 0),
		.ack_timeout = number(step, "ack_timeout", 0),
		.without_qp = !number(step, "qp", 1),
	};

	/* A call's first key is its bytes, if it has any. */
	if (data && data->parameter->key.kind == VALUE_BYTES) {
		params.data = data->bytes;
		params.len = data->len;
	}
	if (call == RDMACM_LISTEN)
		params.address = (struct ip_endpoint){
			machine_address(conn, number(step, "address", ADDRESS_OF_DEVICE)),
			conn->listener_port
		};
	if (call < RDMACM_CALL_COUNT)
		rdmacm_call(id, call, &params);
}

static void send_through_libibcm(struct machine *machine, struct ibcm_id *id,
				 const struct input_step *step)
{
	const struct ibcm_side *tester = &machine->acting->wire->ib.self;
	enum wire_type type = step->operation->type;
	struct wire_msg msg;

	if (step->operation->call->subject == CALL_NEW_CONNECTION) {
		id->conn.self.gid = machine->acting->wire->ib.peer.gid;
		id->conn.peer.gid = tester->gid;
		id->conn.service_id = TESTER_PLAIN_SERVICES | tester->port;
	}
	ibcm_draft(id, type, &msg);
	for (size_t i = 0; i < step->count; i++) {
		int field = wire_field_in(&msg, step->settings[i].parameter->key.name);

		if (field >= 0)
			machine_set_field(machine->acting, &msg, field, &step->settings[i]);
	}
	if (type == WIRE_REQ)
		ibcm_send_req(id, &msg, number(step, "peer_to_peer", 0));
	else
		ibcm_send(id, &msg);
}

static void call_libibcm(struct machine *machine, struct ibcm_id *id, const struct input_step *step)
{
	const char *name = step->operation->name;
	struct ibcm_qp_attributes attributes;

	if (step->operation->type != WIRE_TYPE_COUNT)
		send_through_libibcm(machine, id, step);
	else if (same_name(name, "listen"))
		ibcm_listen(
			id,
			number(step, "service_id", TESTER_PLAIN_SERVICES | machine->latest_port),
			number(step, "mask", 0));
	else if (same_name(name, "notify"))
		ibcm_notify(id,
			    number(step, "migrated", 0) ? IBCM_PATH_MIGRATED : IBCM_FIRST_PACKET);
	else
		ibcm_qp_attributes(id,
				   (enum qp_state)(number(step, "state", QP_RTS) % (QP_ERROR + 1)),
				   &attributes);
}

static void destroy(struct machine *machine, void *id)
{
	for (struct machine_conn *conn = machine->conns; conn < machine->conns + INPUT_CONNS;
	     conn++)
		conn->id = conn->id == id ? NULL : conn->id;
	if (is_libibcm(machine))
		ibcm_destroy_id(id);
	else
		rdmacm_destroy_id(id);
}

void machine_call(struct machine *machine, const struct input_step *step)
{
	const struct call *call = step->operation->call;
	struct machine_conn *conn = machine->acting;
	void **id = call->subject <= CALL_LISTENER ? &conn->listener : &conn->id;

	if (call->subject == CALL_NEW_LISTENER)
		machine->latest_port = conn->listener_port =
			number(step, "port", tester_new_port(&machine->tester));
	if (call->subject == CALL_NEW_CONNECTION)
		tester_expect_connect(conn->wire);
	if (call->subject == CALL_NEW_LISTENER || call->subject == CALL_NEW_CONNECTION)
		*id = is_libibcm(machine) ? (void *)ibcm_create_id(&machine->cm.ib, machine)
					  : rdmacm_create_id(&machine->cm, NULL);
	if (!*id)
		return;
	if (same_name(call->name, "destroy") || same_name(call->name, "unlisten")) {
		destroy(machine, *id);
		*id = NULL;
	} else if (is_libibcm(machine)) {
		call_libibcm(machine, *id, step);
	} else {
		call_rdmacm(machine, *id, step);
	}
}

void machine_destroy_all(struct machine *machine)
{
	while (machine->cm.ids)
		rdmacm_destroy_id(machine->cm.ids);
	for (struct ibcm_id *id = machine->cm.ib.ids; is_libibcm(machine) && id; id = id->next)
		if (id->owner)
			ibcm_destroy_id(id);
}
