// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the module in ../lockstep needs of the kernel. Its host.h describes the two new symbols. */
#include <linux/cpu.h>
#include <linux/export.h>
#include <linux/kallsyms.h>

extern void (*rdmadrill_on_idle)(void);
long rdmadrill_host_call(long number, const long arguments[6]);

void (*rdmadrill_on_idle)(void);
EXPORT_SYMBOL_GPL(rdmadrill_on_idle);

void arch_cpu_idle_enter(void)
{
	if (rdmadrill_on_idle)
		rdmadrill_on_idle();
}

__no_sanitize_address long rdmadrill_host_call(long number, const long arguments[6])
{
	register long fourth asm("r10") = arguments[3];
	register long fifth asm("r8") = arguments[4];
	register long sixth asm("r9") = arguments[5];

	asm volatile("syscall"
		     : "+a"(number)
		     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
		       "r"(fifth), "r"(sixth)
		     : "rcx", "r11", "memory");
	return number;
}
EXPORT_SYMBOL_GPL(rdmadrill_host_call);

EXPORT_SYMBOL_GPL(kallsyms_lookup_name);
