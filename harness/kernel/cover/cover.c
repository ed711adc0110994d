// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts the calls of -fsanitize-coverage=trace-pc in memory that the host sees. For the guest
 * only. */
#include <linux/hash.h>
#include <linux/io.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/unistd.h>

#include "cover_abi.h"

static struct cover_region *region;

void __sanitizer_cov_trace_pc(void);
long rdmadrill_host_call(long number, const long arguments[6]);

/* The table has twice as many slots as the host allows places, so the search ends. */
notrace __no_sanitize_address void __sanitizer_cov_trace_pc(void)
{
	u32 address = _RET_IP_, slot = hash_32(address, COVER_SLOT_BITS);

	while (region->addresses[slot] != address) {
		if (!region->addresses[slot])
			arch_cmpxchg(&region->addresses[slot], 0, address);
		else
			slot = (slot + 1) % COVER_SLOTS;
	}
	region->counts[slot] += region->counts[slot] != U8_MAX;
}
EXPORT_SYMBOL(__sanitizer_cov_trace_pc);

#ifdef CONFIG_UML
static int __init cover_init(void)
{
	region = (void *)rdmadrill_host_call(__NR_mmap, (long[6]){ 0, COVER_REGION_SIZE,
								   PROT_READ | PROT_WRITE,
								   MAP_SHARED, COVER_REGION_FD });
	return PTR_ERR_OR_ZERO(region);
}
#else
static int __init cover_init(void)
{
	region = memremap(COVER_REGION_ADDRESS, sizeof(*region), MEMREMAP_WB);
	return region ? 0 : -ENOMEM;
}
#endif
module_init(cover_init);

MODULE_DESCRIPTION("rdmadrill's coverage map");
MODULE_LICENSE("Dual BSD/GPL");
