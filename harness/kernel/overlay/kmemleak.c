// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Makes a scan of kmemleak cheap enough to follow every scenario. */
#include <linux/kallsyms.h>
#include <linux/kmemleak.h>

#include <asm/sections.h>

/* These own nothing. Lockdep's tables are most of the static memory, and stacks hide leaks. */
static int __init leave_out_tables(void)
{
	static const char *const tables[] = { "lock_classes", "list_entries",	  "lock_chains",
					      "chain_hlocks", "chainhash_table",  "stack_trace",
					      "__log_buf",    "stack_trace_hash", "mem_pool",
					      "init_stack",   "cpu_irqstacks",	  "cpu0_irqstack" };
	void **stack_table = (void **)kallsyms_lookup_name("stack_table");

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		unsigned long address = kallsyms_lookup_name(tables[i]), size, offset;

		if (address && kallsyms_lookup_size_offset(address, &size, &offset))
			kmemleak_free_part((void *)address, size);
	}
	/* User-Mode Linux counts its constants as data. */
	kmemleak_free_part(__start_rodata, __start_ro_after_init - __start_rodata);
	if (stack_table)
		kmemleak_ignore_phys(__pa(*stack_table));
	return 0;
}
late_initcall(leave_out_tables);

/* With KASAN, the stack depot's hash table would be 16 MiB of pointers to scan, and to clone. */
static int __init set_stack_depot_order(char *text)
{
	unsigned int *order = (void *)kallsyms_lookup_name("stack_bucket_number_order");

	return order ? kstrtouint(text, 10, order) : 0;
}
early_param("stack_depot_order", set_stack_depot_order);
