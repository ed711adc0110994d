// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rdmacm/rdmacm.h"

#include <errno.h>
#include <stdlib.h>

#include "rdmacm/over_ibcm.h"
#include "rdmacm/over_iwcm.h"

#define FIRST_EPHEMERAL_PORT 49152

const char *rdmacm_event_name(enum rdmacm_event_type type)
{
	static const char *const names[] = {
		[RDMACM_CONNECT_REQUEST] = "connect_request",
		[RDMACM_CONNECT_RESPONSE] = "connect_response",
		[RDMACM_CONNECT_ERROR] = "connect_error",
		[RDMACM_UNREACHABLE] = "unreachable",
		[RDMACM_REJECTED] = "rejected",
		[RDMACM_ESTABLISHED] = "established",
		[RDMACM_DISCONNECTED] = "disconnected",
		[RDMACM_TIMEWAIT_EXIT] = "timewait_exit",
		[RDMACM_DEVICE_REMOVAL] = "device_removal",
		[RDMACM_RECEIVED] = "received",
	};

	return names[type];
}

enum rdmacm_call rdmacm_call_named(const char *name)
{
	static const char *const names[RDMACM_CALL_COUNT] = {
		"listen",    "connect", "accept",     "reject",
		"establish", "notify",	"disconnect", "post_send",
	};
	enum rdmacm_call call = 0;

	while (call < RDMACM_CALL_COUNT && !same_name(names[call], name))
		call++;
	return call;
}

void rdmacm_init(struct rdmacm *cm, struct net_host *host, enum wire_protocol protocol,
		 uint64_t seed)
{
	*cm = (struct rdmacm){
		.host = host,
		.transport = protocol == WIRE_IBCM ? &rdmacm_over_ibcm : &rdmacm_over_iwcm,
		.next_port = FIRST_EPHEMERAL_PORT,
	};
	cm->ib.guid = random_next(&seed);
	/* Far from zero, which means no id, and from wrapping round to it. */
	cm->ib.next_comm_id = 0x80000000u | random_next(&seed) >> 34;
	cm->transport->init(cm);
}

static void receive_mad(void *cm, const struct ip_addr *from, const struct wire_msg *mad)
{
	ibcm_input(cm, from, mad);
}

void rdmacm_take_mads(struct rdmacm *cm)
{
	cm->host->receive_mad = cm->transport == &rdmacm_over_ibcm ? receive_mad : NULL;
	cm->host->mad_owner = &cm->ib;
}

static void bind_for(struct rdmacm_id *id, enum rdmacm_call call, const struct ip_endpoint *address)
{
	struct rdmacm *cm = id->cm;

	if (call == RDMACM_LISTEN) {
		id->local = *address;
		return;
	}
	id->remote = *address;
	id->local.addr = *net_address_facing(&cm->host->self, &address->addr);
	id->local.port = cm->next_port++ | FIRST_EPHEMERAL_PORT;
}

int rdmacm_call(struct rdmacm_id *id, enum rdmacm_call call, const struct rdmacm_params *params)
{
	bool opens = call == RDMACM_LISTEN || call == RDMACM_CONNECT;
	int err;

	if (!id->cm->transport->calls[call])
		return -EOPNOTSUPP;
	if (id->removed || id->listens || opens == id->used ||
	    params->responder_resources > RDMACM_MAX_DEPTH ||
	    params->initiator_depth > RDMACM_MAX_DEPTH ||
	    (call != RDMACM_POST_SEND && params->len > RDMACM_MAX_PRIVATE))
		return -EINVAL;
	if (opens) {
		id->datagram = params->datagram;
		id->dual_stack = params->dual_stack && ip_addr_is_any(&params->address.addr);
		bind_for(id, call, &params->address);
	}
	err = id->cm->transport->calls[call](id, params);
	id->used |= !err;
	id->listens = !err && call == RDMACM_LISTEN;
	return err == -EMSGSIZE ? -EINVAL : err;
}

const struct qp_attributes *rdmacm_qp(const struct rdmacm_id *id)
{
	if (id->removed)
		return NULL;
	if (id->iw_qp)
		return &id->iw_qp->attributes;
	return id->has_qp ? &id->ib_qp : NULL;
}

static void drop_event(struct rdmacm_event **link)
{
	struct rdmacm_event *event = *link;

	*link = event->next;
	free(event);
}

bool rdmacm_next_event(struct rdmacm *cm, struct rdmacm_event *event)
{
	if (!cm->events)
		return false;
	*event = *cm->events;
	drop_event(&cm->events);
	return true;
}

static void destroy_one(struct rdmacm *cm, struct rdmacm_id *id)
{
	struct rdmacm_id **link = &cm->ids;

	if (!id->removed)
		cm->transport->destroy(id);
	for (struct rdmacm_event **event = &cm->events; *event;)
		if ((*event)->id == id)
			drop_event(event);
		else
			event = &(*event)->next;
	while (*link != id)
		link = &(*link)->next;
	*link = id->next;
	free(id);
}

static struct rdmacm_id *unclaimed_request(const struct rdmacm *cm,
					   const struct rdmacm_id *listener)
{
	for (const struct rdmacm_event *event = cm->events; event; event = event->next)
		if (event->listener == listener && event->id != listener)
			return event->id;
	return NULL;
}

void rdmacm_destroy_id(struct rdmacm_id *id)
{
	struct rdmacm *cm = id->cm;
	struct rdmacm_id *request;

	while ((request = unclaimed_request(cm, id)))
		destroy_one(cm, request);
	destroy_one(cm, id);
}

void rdmacm_remove_device(struct rdmacm *cm)
{
	for (struct rdmacm_id *id = cm->ids; id; id = id->next) {
		if (!id->used || id->removed || ip_addr_is_any(&id->local.addr))
			continue;
		cm->transport->destroy(id);
		id->removed = true;
		id->listens = false;
		id->ib_mra_due = NEVER;
		rdmacm_raise(id, RDMACM_DEVICE_REMOVAL, NULL, 0);
	}
}

nsec_t rdmacm_deadline(const struct rdmacm *cm)
{
	return cm->transport->deadline(cm);
}

void rdmacm_tick(struct rdmacm *cm)
{
	cm->transport->tick(cm);
}

void rdmacm_free(struct rdmacm *cm)
{
	while (cm->ids)
		destroy_one(cm, cm->ids);
	ibcm_free(&cm->ib);
	mpa_device_free(&cm->iw);
}
