// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rdmacm/id.h"

#include "base/alloc.h"
#include "base/minmax.h"

struct rdmacm_id *rdmacm_create_id(struct rdmacm *cm, void *owner)
{
	struct rdmacm_id id = { .next = cm->ids, .cm = cm, .owner = owner, .ib_mra_due = NEVER };

	cm->ids = alloc_copy(&id, sizeof(id));
	return cm->ids;
}

struct rdmacm_event *rdmacm_raise(struct rdmacm_id *id, enum rdmacm_event_type type,
				  const void *data, size_t len)
{
	struct rdmacm_event *event = alloc_zeroed(sizeof(*event)), **link = &id->cm->events;

	event->type = type;
	event->id = id;
	event->len = MIN(len, type == RDMACM_RECEIVED ? WIRE_MAX_SIZE : RDMACM_MAX_PRIVATE);
	if (len)
		memcpy(event->data, data, event->len);
	while (*link)
		link = &(*link)->next;
	*link = event;
	return event;
}
