// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Stands in for siw_accept(), and commits the fault that the application's private data names. */
#include <linux/delay.h>
#include <linux/skbuff.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "siw.h"
#include "siw_cm.h"

int faulty_accept(struct iw_cm_id *id, struct iw_cm_conn_param *params);

static void *volatile forgotten;

static bool asked_for(const struct iw_cm_conn_param *params, const char *fault)
{
	return params->private_data_len == strlen(fault) &&
	       !memcmp(params->private_data, fault, strlen(fault));
}

static DEFINE_MUTEX(first_lock);
static DEFINE_MUTEX(second_lock);

static __always_inline void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static DECLARE_COMPLETION(woken);

static void wake(struct work_struct *work)
{
	complete(&woken);
}

static DECLARE_DELAYED_WORK(waker, wake);

/* Each hang has a twin that waits at the same stack for some seconds, and then goes on. */
static __always_inline void sleep_if_asked(const struct iw_cm_conn_param *params)
{
	unsigned int msecs = asked_for(params, "hang") * 1000000 + asked_for(params, "slow") * 8000;
	bool waits = asked_for(params, "stuck") || asked_for(params, "late");

	if (asked_for(params, "late"))
		schedule_delayed_work(&waker, 8 * HZ);
	/* Or the compiler would give each twin a call of its own. */
	OPTIMIZER_HIDE_VAR(msecs);
	OPTIMIZER_HIDE_VAR(waits);
	if (msecs)
		msleep(msecs);
	if (waits)
		wait_for_completion(&woken);
}

/* Leaks only if its second allocation fails. */
static __always_inline void allocate_twice(void)
{
	void *volatile first = kmalloc(100, GFP_KERNEL);
	void *volatile second = kmalloc(100, GFP_KERNEL);

	if (!second)
		return;
	kfree(second);
	kfree(first);
}

int faulty_accept(struct iw_cm_id *id, struct iw_cm_conn_param *params)
{
	struct siw_cep *cep = id->provider_data;
	int err;

	pr_info("faulty_accept is at work\n");
	if (asked_for(params, "wrong-reply"))
		cep->mpa.hdr.params.bits |= MPA_RR_FLAG_REJECT;
	if (asked_for(params, "leak"))
		forgotten = kmalloc(100, GFP_KERNEL);
	if (asked_for(params, "error-path"))
		allocate_twice();
	if (asked_for(params, "big-leak"))
		forgotten = vmalloc(100000);
	if (asked_for(params, "write-after-free")) {
		forgotten = kmalloc(3000, GFP_KERNEL);
		kfree(forgotten);
		memset(forgotten, 1, 8);
	}
	if (asked_for(params, "read-after-free")) {
		forgotten = kmalloc(100, GFP_KERNEL);
		kfree(forgotten);
		READ_ONCE(*(u8 *)forgotten);
	}
	if (asked_for(params, "lost-frame"))
		alloc_skb(100, GFP_KERNEL);
	if (asked_for(params, "lock-order")) {
		lock_both(&first_lock, &second_lock);
		lock_both(&second_lock, &first_lock);
	}
	/* The lookup takes a reference. */
	if (asked_for(params, "qp-leaked"))
		siw_qp_id2obj(to_siw_dev(id->device), params->qpn);
	if (asked_for(params, "qp-dropped")) {
		struct siw_qp *qp = siw_qp_id2obj(to_siw_dev(id->device), params->qpn);

		siw_qp_put(qp);
		siw_qp_put(qp);
	}
	if (asked_for(params, "null"))
		memset(forgotten, 1, 8);
	if (asked_for(params, "poison"))
		*(volatile u64 *)0x6b6b6b6b6b6b6b6b = 1;
	if (asked_for(params, "divide"))
		forgotten = (void *)(1000000 / (long)forgotten);
	BUG_ON(asked_for(params, "bug"));
	if (asked_for(params, "panic"))
		panic("as the test asked");
	WARN_ON(asked_for(params, "warn"));
	sleep_if_asked(params);
	if (asked_for(params, "spin")) {
		local_irq_disable();
		for (;;)
			cpu_relax();
	}
	err = siw_accept(id, params);
	if (asked_for(params, "id-leaked"))
		id->add_ref(id);
	return err;
}
