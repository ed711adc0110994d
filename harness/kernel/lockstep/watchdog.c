// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The ways in which a guest ends: it spins, it traps, it panics or reboots, or the host has gone.
 */
#include "watchdog.h"

#include <linux/panic_notifier.h>
#include <linux/reboot.h>
#include <linux/sched.h>

#include "exchange.h"
#include "host.h"

#define HOST_SA_RESTORER 0x04000000
#define RIP_IN_CONTEXT 21 /* the word of a ucontext_t */

/* None of our handlers returns, so it needs no real restorer. */
void watchdog_set_action(int number, void *handler)
{
	long action[4] = { (long)handler, SA_SIGINFO | HOST_SA_RESTORER };

	host_call(rt_sigaction, number, (long)action, 0, sizeof(long));
}

/* User-Mode Linux itself would dump core, or start again. */
static int go_down(struct notifier_block *block, unsigned long cause, void *unused)
{
	exchange_end_turn(LOCKSTEP_DOWN);
	host_exit();
	return NOTIFY_DONE;
}

static void report(void **context)
{
	pr_emerg("RIP: %pS\n", context[RIP_IN_CONTEXT]);
	dump_stack();
	go_down(NULL, 0, NULL);
}

/* The kernel's own watchdog needs a clock that moves. */
static void report_lockup(int number, void *info, void **context)
{
	local_irq_disable();
	pr_emerg("watchdog: BUG: soft lockup - CPU#0 stuck! [%s:%d]\n", current->comm,
		 current->pid);
	report(context);
}

/* User-Mode Linux itself would panic without a stack. */
static void report_division(int number, void *info, void **context)
{
	local_irq_disable();
	pr_emerg("divide error: 0000 [#1]\n");
	report(context);
}

static void terminate(int number)
{
	host_exit();
}

void watchdog_start(void)
{
	static struct notifier_block on_panic = { .notifier_call = go_down, .priority = INT_MAX };
	static struct notifier_block on_reboot = { .notifier_call = go_down, .priority = INT_MAX };

	atomic_notifier_chain_register(&panic_notifier_list, &on_panic);
	register_reboot_notifier(&on_reboot);
	watchdog_set_action(SIGXCPU, report_lockup);
	watchdog_set_action(SIGFPE, report_division);
	watchdog_set_action(SIGTERM, terminate);
}
