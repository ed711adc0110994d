// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Migrating an id with more than two unread multicast events overruns the list of their groups. */
// target: rxe
// kind: other
// @ core/ucma.c | ucma_migrate_id | before
#define UCMA_MOVED_GROUPS	2

static noinline void planted_migrate_group_events(struct list_head *events)
{
	struct ucma_event *uevent;
	u32 *groups = NULL;
	int count = 0;

	list_for_each_entry(uevent, events, list) {
		if (!uevent->mc)
			continue;
		if (!groups)
			groups = kcalloc(UCMA_MOVED_GROUPS, sizeof(*groups), GFP_KERNEL);
		if (!groups || count > UCMA_MOVED_GROUPS)
			break;
		WRITE_ONCE(groups[count], uevent->resp.id);
		count++;
	}
	kfree(groups);
}

// @ core/ucma.c | ucma_migrate_id | above resp.events_reported = ctx->events_reported;
	planted_migrate_group_events(&event_list);
