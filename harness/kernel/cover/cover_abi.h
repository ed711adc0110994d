/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The memory that the guest shares with the host. A hash table counts the code addresses passed,
 * however long a scenario is. For a fuzzer, a log has the start of each input in order.
 */

#include <linux/types.h>

#define COVER_SLOTS (1 << 18)
#define COVER_RECORDS (1 << 17)
#define COVER_REGION_SIZE (6 << 20)
#define COVER_REGION_ADDRESS (1ull << 32) /* in the guest's physical memory */
#define COVER_REGION_FD 4		  /* or in User-Mode Linux, its descriptor on the host */

enum cover_kind {
	COVER_BLOCK,
	COVER_SYNC, /* a call that takes or drops a lock, or that wakes another task */
	COVER_COMPARISON,
	COVER_CONST_COMPARISON, /* whose first operand is a constant */
};

/* Addresses are their low halves. */
struct cover_record {
	__u32 address;
	__u16 task;
	__u8 kind;
	__u8 is_preemption_point;
	__u64 operands[2];
};

struct cover_region {
	/* Only the guest fills a slot, and for good. The host reads and clears the counts. */
	__u8 counts[COVER_SLOTS];     /* they stop at 255 */
	__u32 addresses[COVER_SLOTS]; /* 0 in a free slot */

	/* The host sets both to start a log. */
	__u32 is_logging, record_count;
	struct cover_record records[COVER_RECORDS];
};
