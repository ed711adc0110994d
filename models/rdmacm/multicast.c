// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rdmacm/multicast.h"

#include <errno.h>
#include <stdlib.h>

#include "net/groups.h"
#include "rdmacm/resolve.h"

#define MULTICAST_QPN 0xffffff

int rdmacm_join(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	const struct ip_addr *group = &params->address.addr;
	struct rdmacm_event *event;
	int err;

	if (!id->device || !id->datagram || ip_addr_is_any(group) || !rdmacm_port_mtu(id->cm))
		return -EINVAL;
	if (id->group_count == RDMACM_MAX_GROUPS)
		return -ENOBUFS;
	err = params->send_only ? 0 : groups_join(id->cm->host, group);
	if (err)
		return err;
	id->groups[id->group_count++] = (struct rdmacm_group){ *group, params->send_only };
	event = rdmacm_raise(id, RDMACM_MULTICAST_JOIN, NULL, 0);
	event->qpn = MULTICAST_QPN;
	event->qkey = RDMACM_UDP_QKEY;
	event->remote_gid = *group;
	return 0;
}

static void leave(struct rdmacm_id *id, struct rdmacm_group *group)
{
	for (struct rdmacm_event **link = &id->cm->events; *link; link = &(*link)->next) {
		struct rdmacm_event *event = *link;

		if (event->id == id && event->type == RDMACM_MULTICAST_JOIN &&
		    ip_addr_equal(&event->remote_gid, &group->addr)) {
			*link = event->next;
			free(event);
			break;
		}
	}
	if (!group->send_only)
		groups_leave(id->cm->host, &group->addr);
	*group = id->groups[--id->group_count];
}

int rdmacm_leave(struct rdmacm_id *id, const struct rdmacm_params *params)
{
	for (size_t i = 0; i < id->group_count; i++) {
		if (ip_addr_equal(&id->groups[i].addr, &params->address.addr)) {
			leave(id, &id->groups[i]);
			return 0;
		}
	}
	return -EADDRNOTAVAIL;
}

void rdmacm_leave_all(struct rdmacm_id *id)
{
	while (id->group_count)
		leave(id, id->groups);
}
