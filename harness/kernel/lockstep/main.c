// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs a User-Mode Linux guest in turns with the host, on one virtual clock. For the guest only. */
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/unaligned.h>

#include "exchange.h"
#include "host.h"
#include "netdev.h"
#include "port.h"
#include "snapshot.h"
#include "watchdog.h"

static struct task_struct *thread;
static bool is_overdue;

/* No task can run, so the guest has done all that it will do at this time. */
static void on_idle(void)
{
	if (is_overdue || exchange_has_output())
		wake_up_process(thread);
}

static void run_until(ktime_t deadline)
{
	is_overdue = false;
	set_current_state(TASK_IDLE);
	if (deadline > ktime_get_mono_fast_ns() && schedule_hrtimeout(&deadline, HRTIMER_MODE_ABS))
		return;
	is_overdue = true;
	set_current_state(TASK_IDLE);
	schedule();
}

static int take_turns(void *unused)
{
	const void *body;
	size_t len;

	for (;;) {
		switch (exchange_receive(&body, &len)) {
		case LOCKSTEP_FRAME:
			netdev_receive(body, len);
			break;
		case LOCKSTEP_PORT:
			port_receive(body, len);
			break;
		case LOCKSTEP_RUN:
			run_until(get_unaligned((const s64 *)body));
			exchange_end_turn(LOCKSTEP_IDLE);
			break;
		case LOCKSTEP_SAVE:
			snapshot_serve_clones();
			exchange_start();
			break;
		default:
			host_exit();
		}
	}
	return 0;
}

static int __init lockstep_init(void)
{
	int err = netdev_start() ?: port_start();

	if (err)
		return err;
	watchdog_start();
	exchange_start();
	thread = kthread_run(take_turns, NULL, "lockstep");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	rdmadrill_on_idle = on_idle;
	return 0;
}
module_init(lockstep_init);

MODULE_DESCRIPTION("rdmadrill's link to a User-Mode Linux guest");
MODULE_LICENSE("Dual BSD/GPL");
