/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The guest's end of the log. */

#include <linux/sched.h>

#include "cover_abi.h"

extern struct cover_region *region;

static __always_inline void log_record(u32 address, enum cover_kind kind, bool is_preemption_point,
				       u64 first, u64 second)
{
	u32 index;

	if (!region->is_logging || region->record_count >= COVER_RECORDS)
		return;
	/* One CPU needs no atomic: an interrupt can at worst cost a record. */
	index = IS_ENABLED(CONFIG_SMP) ? atomic_inc_return((atomic_t *)&region->record_count) - 1
				       : region->record_count++;
	if (index < COVER_RECORDS)
		region->records[index] = (struct cover_record){
			address, current->pid, kind, is_preemption_point, { first, second }
		};
}
