// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Makes a task sleep at a chosen preemption point: a place in the drivers where a kernel with
 * preemption could switch to another task. The points are the starts of basic blocks, and the calls
 * below, which lab/scripts/coverage.sh redirects to here.
 */
#include "preempt.h"

#include <linux/module.h>
#include <linux/workqueue.h>
#include <net/sock.h>

#include "log.h"

static unsigned int points_left, milliseconds;

void preempt_pass(u32 address, enum cover_kind kind)
{
	bool is_point =
		(points_left || region->is_logging) && preemptible() && task_is_running(current);

	if (is_point || kind == COVER_BLOCK)
		log_record(address, kind, is_point, 0, 0);
	if (!is_point || !points_left || --points_left)
		return;
	pr_info("%s gives way at %pS\n", current->comm, (void *)(unsigned long)address);
	schedule_timeout_idle(msecs_to_jiffies(milliseconds));
}

/* The agent writes "NTH MILLISECONDS". */
static int set_preemption(const char *text, const struct kernel_param *unused)
{
	return sscanf(text, "%u %u", &points_left, &milliseconds) == 2 ? 0 : -EINVAL;
}
module_param_call(preempt, set_preemption, NULL, NULL, 0200);

#define WRAPPER(type, function, parameters, body) \
	type rdmadrill_##function parameters;     \
	EXPORT_SYMBOL(rdmadrill_##function);      \
	type rdmadrill_##function parameters      \
	{                                         \
		body;                             \
	}
#define PASS preempt_pass(_RET_IP_, COVER_SYNC)
#define BEFORE(type, function, parameters, ...) \
	WRAPPER(type, function, parameters, PASS; return function(__VA_ARGS__))
#define AFTER(function, parameters, ...) \
	WRAPPER(void, function, parameters, function(__VA_ARGS__); PASS)

/* clang-format off */
BEFORE(void, __might_sleep, (const char *file, int line), file, line)
BEFORE(void, __might_resched, (const char *file, int line, unsigned int held), file, line, held)
BEFORE(void, mutex_lock_nested, (struct mutex *lock, unsigned int class), lock, class)
BEFORE(void, lock_sock_nested, (struct sock *socket, int class), socket, class)
BEFORE(void, _raw_spin_lock, (raw_spinlock_t *lock), lock)
BEFORE(void, _raw_spin_lock_irq, (raw_spinlock_t *lock), lock)
BEFORE(unsigned long, _raw_spin_lock_irqsave, (raw_spinlock_t *lock), lock)
AFTER(mutex_unlock, (struct mutex *lock), lock)
AFTER(release_sock, (struct sock *socket), socket)
AFTER(_raw_spin_unlock, (raw_spinlock_t *lock), lock)
AFTER(_raw_spin_unlock_irq, (raw_spinlock_t *lock), lock)
AFTER(_raw_spin_unlock_irqrestore, (raw_spinlock_t *lock, unsigned long flags), lock, flags)
AFTER(complete, (struct completion *completion), completion)
WRAPPER(bool, queue_work_on, (int cpu, struct workqueue_struct *queue, struct work_struct *work),
	bool is_queued = queue_work_on(cpu, queue, work); PASS; return is_queued)
