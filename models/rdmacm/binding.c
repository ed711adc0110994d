// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rdmacm/binding.h"

#include <errno.h>

#define FIRST_EPHEMERAL_PORT 49152
#define FIRST_UNPRIVILEGED_PORT 1024

enum rdmacm_device rdmacm_device_with(const struct rdmacm *cm, const struct ip_addr *addr)
{
	const struct rdmacm_network *network = &cm->network;
	const struct net_identity *self = &cm->host->self;

	if (ip_addr_is_any(addr) || ip_addr_equal(addr, &network->deleted))
		return RDMACM_NO_DEVICE;
	if (ip_addr_equal(addr, &self->second_v4))
		return network->has_second_device ? RDMACM_SECOND_DEVICE : RDMACM_NO_DEVICE;
	return net_identity_has(self, addr) || ip_addr_equal(addr, &network->added)
		       ? RDMACM_FIRST_DEVICE
		       : RDMACM_NO_DEVICE;
}

bool rdmacm_covers(const struct rdmacm_id *listener, const struct ip_endpoint *wanted)
{
	return listener->dual_stack && ip_addr_is_any(&listener->local.addr)
		       ? listener->local.port == wanted->port
		       : ip_endpoint_covers(&listener->local, wanted);
}

int rdmacm_check_port(const struct rdmacm_id *id, bool may_share)
{
	for (const struct rdmacm_id *other = id->cm->ids; other; other = other->next)
		if (other->local.port == id->local.port && other != id && other->holds_port &&
		    other->space == id->space && other->isolated == id->isolated &&
		    !(may_share && other->reuseaddr && !other->listens) &&
		    (rdmacm_covers(other, &id->local) || rdmacm_covers(id, &other->local)))
			return -EADDRINUSE;
	return 0;
}

static int pick_port(struct rdmacm_id *id)
{
	const struct rdmacm_network *network = &id->cm->network;
	unsigned int first = network->port_count ? network->first_port : FIRST_EPHEMERAL_PORT;
	unsigned int count = network->port_count ? network->port_count : UINT16_MAX + 1 - first;

	for (unsigned int tries = 0; tries < count; tries++) {
		id->local.port = first + id->cm->next_port++ % count;
		if (!rdmacm_check_port(id, false))
			return 0;
	}
	return -EADDRNOTAVAIL;
}

static int choose_device(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	const struct ip_addr *addr = &params->address.addr;

	if (ip_addr_is_any(addr) || ip_addr_is_loopback(addr))
		return 0;
	/* These two need an InfiniBand port. */
	if (params->is_gid)
		return -ENODEV;
	if (id->space == RDMACM_IPOIB_PORT_SPACE || (ip_addr_is_link_local(addr) && !params->scope))
		return -EINVAL;
	id->device = id->isolated ? RDMACM_NO_DEVICE : rdmacm_device_with(id->cm, addr);
	if (ip_addr_is_link_local(addr) && params->scope != id->device)
		return -ENODEV;
	return id->device ? 0 : -EADDRNOTAVAIL;
}

int rdmacm_bind(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	uint16_t port = params->address.port;
	int err = choose_device(id, params);

	id->local = params->address;
	id->is_gid = params->is_gid;
	/* As in Linux, :: takes IPv4 too. iWARP leaves that to the driver, and ours does not. */
	if (!id->has_afonly)
		id->dual_stack = id->cm->protocol == WIRE_IBCM && !ip_addr_is_v4(&id->local.addr) &&
				 !id->cm->network.bindv6only;
	if (!err && port && port < FIRST_UNPRIVILEGED_PORT && params->unprivileged)
		err = -EACCES;
	if (!err)
		err = port ? rdmacm_check_port(id, id->reuseaddr) : pick_port(id);
	if (err)
		rdmacm_unbind(id);
	id->holds_port = !err;
	return err;
}

void rdmacm_unbind(struct rdmacm_id *id)
{
	id->local = (struct ip_endpoint){ 0 };
	id->device = RDMACM_NO_DEVICE;
	id->holds_port = id->is_gid = false;
}

bool rdmacm_backlog_is_full(const struct rdmacm_id *listener)
{
	unsigned int most = listener->cm->network.max_backlog, waiting = 0;

	if (!listener->holds_events)
		return false;
	if (listener->backlog && (!most || listener->backlog < most))
		most = listener->backlog;
	for (const struct rdmacm_event *event = listener->cm->events; event; event = event->next)
		waiting += event->listener == listener;
	return most && waiting >= most;
}
