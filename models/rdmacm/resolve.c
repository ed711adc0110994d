// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rdmacm/resolve.h"

#include <errno.h>

#include "base/minmax.h"
#include "net/neighbour.h"
#include "rdmacm/binding.h"

#define ETHERNET_MTU 1500
#define LONGEST_HEADERS 96 /* of a RoCE packet */
#define MTU_4096 5

static const struct ip_addr *next_hop(const struct rdmacm_id *id)
{
	const struct rdmacm_network *network = &id->cm->network;

	return ip_addr_equal(&id->remote.addr, &network->routed) ? &network->gateway
								 : &id->remote.addr;
}

/* Each interface has a /24 or a /64. */
static bool is_on_link(const struct ip_addr *own, const struct ip_addr *peer)
{
	return !memcmp(own->bytes, peer->bytes, ip_addr_is_v4(peer) ? 15 : 8);
}

static bool is_to_nowhere(const struct rdmacm_id *id)
{
	return ip_addr_is_any(&id->remote.addr) || ip_addr_is_loopback(&id->remote.addr);
}

static int find_route(const struct rdmacm_id *id, const struct rdmacm_params *params)
{
	const struct ip_addr *hop = next_hop(id),
			     *own = net_address_facing(&id->cm->host->self, hop);
	enum rdmacm_device device = rdmacm_device_with(id->cm, own);

	if (params->is_gid)
		return -ENODEV;
	if (is_to_nowhere(id))
		return 0;
	if (ip_addr_is_any(hop))
		return -EHOSTUNREACH;
	if (id->isolated || id->cm->network.link_is_down || !device || !is_on_link(own, hop) ||
	    (ip_addr_is_link_local(hop) && params->scope != device))
		return -ENETUNREACH;
	return 0;
}

static void take_device(struct rdmacm_id *id)
{
	if (id->device)
		return;
	if (!is_to_nowhere(id))
		id->local.addr = *net_address_facing(&id->cm->host->self, next_hop(id));
	id->device = is_to_nowhere(id) ? RDMACM_FIRST_DEVICE
				       : rdmacm_device_with(id->cm, &id->local.addr);
}

static int aim(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	bool v4 = ip_addr_is_v4(&params->address.addr);
	struct rdmacm_params source = *params;
	int err;

	source.address = (struct ip_endpoint){ { { [10] = v4 ? 0xff : 0, v4 ? 0xff : 0 } }, 0 };
	if (params->source)
		source.address = *params->source;
	err = id->holds_port ? 0 : rdmacm_bind(id, &source);
	if (err)
		return err;
	if (ip_addr_is_v4(&id->local.addr) != v4 || id->is_gid != params->is_gid)
		return -EINVAL;
	id->remote = params->address;
	return 0;
}

static void look_for_neighbour(struct rdmacm_id *id)
{
	struct net_host *host = id->cm->host;

	if (is_to_nowhere(id) || rdmacm_device_with(id->cm, &id->remote.addr) ||
	    neighbour_resolve(host, next_hop(id))) {
		take_device(id);
		rdmacm_raise(id, id->device ? RDMACM_ADDR_RESOLVED : RDMACM_ADDR_ERROR, NULL, 0)
			->status = id->device ? 0 : -ENODEV;
	} else if (id->resolve_due <= host->now) {
		rdmacm_raise(id, RDMACM_ADDR_ERROR, NULL, 0)->status = -ETIMEDOUT;
	}
}

int rdmacm_resolve_addr(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	int err = aim(id, params);

	if (!err)
		err = find_route(id, params);
	id->resolve_due = id->cm->host->now + params->timeout;
	if (!err)
		look_for_neighbour(id);
	return err;
}

unsigned int rdmacm_port_mtu(const struct rdmacm *cm)
{
	unsigned int frame = cm->network.mtu ? cm->network.mtu : ETHERNET_MTU, code = MTU_4096;

	while (code && (128u << code) + LONGEST_HEADERS > frame)
		code--;
	return code;
}

static int make_path(struct rdmacm_id *id)
{
	if (id->cm->protocol != WIRE_IBCM)
		return 0;
	id->path = (struct rdmacm_path){ rdmacm_port_mtu(id->cm),
					 id->has_tos ? id->tos : id->cm->network.default_tos };
	return id->path.mtu ? 0 : -EINVAL;
}

int rdmacm_resolve_route(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	bool has_gid = !ip_addr_is_any(&id->local.addr) && !ip_addr_is_loopback(&id->local.addr);
	int err;

	if (!params->timeout)
		return -EINVAL;
	err = id->cm->protocol == WIRE_IBCM && !has_gid ? -ENODEV : make_path(id);
	if (!err)
		rdmacm_raise(id, RDMACM_ROUTE_RESOLVED, NULL, 0);
	return err;
}

/* This also serves real links, where the peer may be on loopback or behind a router. */
int rdmacm_resolve_at_once(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	int err = aim(id, params);

	if (err)
		return err;
	id->local.addr = *net_address_facing(&id->cm->host->self, &id->remote.addr);
	id->device = rdmacm_device_with(id->cm, &id->local.addr);
	return id->device ? make_path(id) : -ENETUNREACH;
}

int rdmacm_set_path(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	if (!params->value || params->value > MTU_4096)
		return -EINVAL;
	id->path = (struct rdmacm_path){ .mtu = params->value };
	rdmacm_raise(id, RDMACM_ROUTE_RESOLVED, NULL, 0);
	return 0;
}

nsec_t rdmacm_resolve_deadline(const struct rdmacm *cm)
{
	nsec_t first = NEVER;

	for (const struct rdmacm_id *id = cm->ids; id && cm->resolving; id = id->next)
		if (id->state == RDMACM_IN_ADDR_QUERY)
			first = MIN(first, id->resolve_due);
	return first;
}

void rdmacm_resolve_tick(struct rdmacm *cm)
{
	for (struct rdmacm_id *id = cm->ids; id && cm->resolving; id = id->next)
		if (id->state == RDMACM_IN_ADDR_QUERY)
			look_for_neighbour(id);
}
