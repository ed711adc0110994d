// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* rdma_cm over the InfiniBand CM. */
#include <errno.h>

#include "rdmacm/transport.h"

#define TRANSPORT_RC 0

static void connect_qp(struct rdmacm_id *id)
{
	const struct ibcm_conn *conn = &id->ib->conn;

	/* A starting PSN is the first that the message's receiver will send. */
	id->ib_qp = (struct qp_attributes){
		.state = QP_RTS,
		.number = conn->self.qpn,
		.peer_number = conn->peer.qpn,
		.send_psn = conn->peer.psn,
		.receive_psn = conn->self.psn,
		.ird = conn->active ? conn->peer.initiator_depth : conn->self.responder_resources,
		.ord = LESSER(conn->self.initiator_depth, conn->peer.responder_resources),
	};
}

static struct rdmacm_event *raise_from(struct rdmacm_id *id, enum rdmacm_event_type type,
				       const struct wire_msg *cause)
{
	size_t len = 0;
	const uint8_t *data = cause ? wire_get_private(cause, &len) : NULL;
	struct rdmacm_event *event = rdmacm_raise(id, type, data, len);

	if (cause && (cause->type == WIRE_REQ || cause->type == WIRE_REP)) {
		event->responder_resources = id->ib->conn.peer.initiator_depth;
		event->initiator_depth = id->ib->conn.peer.responder_resources;
	}
	return event;
}

/* The peer must hear from us in time, however long the application takes to decide. */
static void plan_mra(struct rdmacm_id *id)
{
	id->ib_mra_due = id->cm->host->now + ibcm_time(id->ib->conn.self.cm_timeout) / 2;
}

static enum ibcm_reason vet_request(const struct rdmacm_id *listener, const struct wire_msg *req,
				    const struct ip_endpoint *wanted)
{
	const struct net_identity *self = &listener->cm->host->self;

	if (wire_get(req, F_REQ_TRANSPORT) != TRANSPORT_RC)
		return IBCM_REJ_BAD_TRANSPORT;
	if (!wire_is_legal(req, F_REQ_IP_CM_VERSION) ||
	    wire_get(req, F_REQ_IP_VERSION) != (ip_addr_is_v4(&wanted->addr) ? 4 : 6) ||
	    !ip_addr_equal(&wanted->addr, net_address_facing(self, &wanted->addr)) ||
	    !ip_endpoint_covers(&listener->local, wanted))
		return IBCM_REJ_CONSUMER;
	return 0;
}

static void on_req(struct ibcm_id *ib, const struct wire_msg *req)
{
	struct rdmacm_id *listener = ib->owner, *id;
	struct ip_endpoint local = { wire_get_address(req, F_REQ_DESTINATION_IP),
				     wire_get(req, F_REQ_PORT) };
	struct ibcm_extras refusal = { .reason = vet_request(listener, req, &local) };

	if (refusal.reason) {
		ibcm_call(ib, IBCM_DO_REJECT, &refusal);
		ibcm_destroy_id(ib);
		return;
	}
	id = rdmacm_create_id(listener->cm, NULL);
	id->used = true;
	id->ib = ib;
	id->local = local;
	id->remote =
		(struct ip_endpoint){ wire_get_address(req, F_REQ_SOURCE_IP), ib->conn.peer.port };
	ib->owner = id;
	plan_mra(id);
	raise_from(id, RDMACM_CONNECT_REQUEST, req)->listener = listener;
}

static void on_rep(struct rdmacm_id *id, const struct wire_msg *rep)
{
	if (id->has_qp) {
		connect_qp(id);
		ibcm_call(id->ib, IBCM_DO_ACCEPT, NULL);
	} else {
		plan_mra(id);
	}
	raise_from(id, id->has_qp ? RDMACM_ESTABLISHED : RDMACM_CONNECT_RESPONSE, rep);
}

static void end_with(struct rdmacm_id *id, enum rdmacm_event_type type, int status,
		     const struct wire_msg *cause)
{
	raise_from(id, type, cause)->status = status;
	id->ib_ended = type == RDMACM_DISCONNECTED;
	if (type == RDMACM_REJECTED)
		id->ib_qp.state = QP_ERROR;
}

static void on_event(struct ibcm_id *ib, enum ibcm_event event, const struct wire_msg *cause)
{
	struct rdmacm_id *id = ib->owner;

	switch (event) {
	case IBCM_ON_REQ:
		on_req(ib, cause);
		break;
	case IBCM_ON_REP:
		on_rep(id, cause);
		break;
	case IBCM_ON_ESTABLISHED:
		rdmacm_raise(id, RDMACM_ESTABLISHED, NULL, 0);
		break;
	case IBCM_ON_REJ:
		if (cause->type == WIRE_REJ)
			end_with(id, RDMACM_REJECTED, (int)wire_get(cause, F_REJ_REASON), cause);
		else
			end_with(id, RDMACM_REJECTED, IBCM_REJ_STALE, NULL);
		break;
	case IBCM_ON_SETUP_TIMEOUT:
		end_with(id, RDMACM_UNREACHABLE, -ETIMEDOUT, NULL);
		break;
	case IBCM_ON_DREQ:
		/* If the DREQs crossed, the application has already asked to disconnect. */
		if (ib->last_sent.type == WIRE_DREQ)
			ibcm_call(ib, IBCM_DO_DISCONNECT, NULL);
		end_with(id, RDMACM_DISCONNECTED, 0, NULL);
		break;
	case IBCM_ON_DREP:
	case IBCM_ON_DREQ_TIMEOUT:
		end_with(id, RDMACM_DISCONNECTED, event == IBCM_ON_DREP ? 0 : -ETIMEDOUT, NULL);
		break;
	case IBCM_ON_TIME_WAIT_EXIT:
		if (id->ib_ended)
			rdmacm_raise(id, RDMACM_TIMEWAIT_EXIT, NULL, 0);
		break;
	default:
		break;
	}
}

static struct ibcm_id *ensure_ib(struct rdmacm_id *id)
{
	if (!id->ib)
		id->ib = ibcm_create_id(&id->cm->ib, id);
	return id->ib;
}

static int call_with_data(struct rdmacm_id *id, enum ibcm_input call,
			  const struct rdmacm_params *params)
{
	struct ibcm_extras extras = { .private_data = params->data, .private_len = params->len };

	return ibcm_call(id->ib, call, &extras);
}

static int do_listen(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	return ibcm_listen(ensure_ib(id), ibcm_service_id(id->local.port));
}

static void offer(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	struct ibcm_side *self = &id->ib->conn.self;

	self->responder_resources = params->responder_resources;
	self->initiator_depth = params->initiator_depth;
	self->rnr_retry_count = params->rnr_retry_count;
	id->has_qp = !params->without_qp;
	id->ib_qp = (struct qp_attributes){ .state = QP_INIT, .number = self->qpn };
}

static int do_connect(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	struct ibcm_conn *conn = &ensure_ib(id)->conn;

	offer(id, params);
	conn->self.gid = id->local.addr;
	conn->self.port = id->local.port;
	conn->peer.gid = id->remote.addr;
	conn->service_id = ibcm_service_id(id->remote.port);
	conn->retry_count = params->retry_count;
	if (params->ack_timeout)
		conn->ack_timeout = params->ack_timeout;
	return call_with_data(id, IBCM_DO_CONNECT, params);
}

static int do_accept(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	struct ibcm_conn *conn = &id->ib->conn;
	int err;

	if (conn->active || !ibcm_transition_find(id->ib->state, IBCM_DO_ACCEPT))
		return -EINVAL;
	offer(id, params);
	conn->self.initiator_depth =
		LESSER(params->initiator_depth, conn->peer.responder_resources);
	err = call_with_data(id, IBCM_DO_ACCEPT, params);
	if (!err)
		connect_qp(id);
	return err;
}

static int do_reject(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	return call_with_data(id, IBCM_DO_REJECT, params);
}

static int do_establish(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	return id->ib->conn.active ? ibcm_call(id->ib, IBCM_DO_ACCEPT, NULL) : -EINVAL;
}

static int do_notify(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	return ibcm_call(id->ib, IBCM_DO_NOTIFY, NULL);
}

static int do_disconnect(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	if (!id->ib->conn.replied)
		return -EINVAL;
	/* A connection that has already ended is no error. */
	id->ib_qp.state = QP_ERROR;
	ibcm_call(id->ib, IBCM_DO_DISCONNECT, NULL);
	return 0;
}

static void destroy(struct rdmacm_id *id)
{
	if (id->ib)
		ibcm_destroy_id(id->ib);
}

static void send_mad(void *host, const struct ip_addr *to, const struct wire_msg *mad)
{
	net_host_send_mad(host, to, mad);
}

static void init(struct rdmacm *cm)
{
	cm->ib.now = &cm->host->now;
	cm->ib.send = send_mad;
	cm->ib.link = cm->host;
	cm->ib.on_event = on_event;
}

static nsec_t deadline(const struct rdmacm *cm)
{
	nsec_t first = ibcm_deadline(&cm->ib);

	for (const struct rdmacm_id *id = cm->ids; id; id = id->next)
		first = LESSER(first, id->ib_mra_due);
	return first;
}

static void tick(struct rdmacm *cm)
{
	for (struct rdmacm_id *id = cm->ids; id; id = id->next) {
		if (id->ib_mra_due > cm->host->now)
			continue;
		/* The CM refuses this if the application has decided meanwhile. */
		ibcm_call(id->ib, IBCM_DO_DELAY, NULL);
		id->ib_mra_due = NEVER;
	}
	ibcm_tick(&cm->ib);
}

const struct rdmacm_transport rdmacm_over_ibcm = {
	.init = init,
	.calls = { [RDMACM_LISTEN] = do_listen,
		   [RDMACM_CONNECT] = do_connect,
		   [RDMACM_ACCEPT] = do_accept,
		   [RDMACM_REJECT] = do_reject,
		   [RDMACM_ESTABLISH] = do_establish,
		   [RDMACM_NOTIFY] = do_notify,
		   [RDMACM_DISCONNECT] = do_disconnect },
	.destroy = destroy,
	.deadline = deadline,
	.tick = tick,
};
