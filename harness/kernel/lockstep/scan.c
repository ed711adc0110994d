// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Gets the guest ready for its last act, a scan by kmemleak. */
#include <linux/debug_locks.h>
#include <linux/moduleparam.h>
#include <linux/skbuff.h>

#define MORE_THAN_CACHED 160

/* The network's cache keeps the address of an skb that it has handed out, which would hide a leak.
 */
static void overwrite_skb_cache(void)
{
	static struct sk_buff *skbs[MORE_THAN_CACHED];

	for (size_t i = 0; i < ARRAY_SIZE(skbs); i++)
		skbs[i] = alloc_skb(0, GFP_KERNEL);
	local_bh_disable();
	for (size_t i = 0; i < ARRAY_SIZE(skbs); i++)
		napi_consume_skb(skbs[i], 1);
	local_bh_enable();
}

static int prepare_scan(const char *text, const struct kernel_param *unused)
{
	/* Lockdep would only slow the scan. */
	debug_locks = 0;
	overwrite_skb_cache();
	return 0;
}

module_param_call(prepare_scan, prepare_scan, NULL, NULL, 0200);
