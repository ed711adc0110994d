/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The memory that the guest shares with the host: a hash table of the code addresses passed. */

#include <linux/types.h>

#define COVER_SLOT_BITS 15
#define COVER_SLOTS (1 << COVER_SLOT_BITS)
#define COVER_REGION_SIZE (2 << 20)
#define COVER_REGION_ADDRESS (1ull << 32) /* in the guest's physical memory */
#define COVER_REGION_FD 4		  /* or in User-Mode Linux, its descriptor on the host */

/* Only the guest fills a slot, and for good. The host reads and clears the counts. */
struct cover_region {
	__u8 counts[COVER_SLOTS];     /* they stop at 255 */
	__u32 addresses[COVER_SLOTS]; /* their low halves; 0 in a free slot */
};
