// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Stands in for siw_accept(), and commits the fault that the application's private data names. */
#include <linux/delay.h>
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

int faulty_accept(struct iw_cm_id *id, struct iw_cm_conn_param *params)
{
	struct siw_cep *cep = id->provider_data;
	int err;

	pr_info("faulty_accept is at work\n");
	if (asked_for(params, "wrong-reply"))
		cep->mpa.hdr.params.bits |= MPA_RR_FLAG_REJECT;
	if (asked_for(params, "leak"))
		forgotten = kmalloc(100, GFP_KERNEL);
	if (asked_for(params, "big-leak"))
		forgotten = vmalloc(100000);
	if (asked_for(params, "write-after-free")) {
		forgotten = kmalloc(3000, GFP_KERNEL);
		kfree(forgotten);
		memset(forgotten, 1, 8);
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
	BUG_ON(asked_for(params, "bug"));
	if (asked_for(params, "panic"))
		panic("as the test asked");
	WARN_ON(asked_for(params, "warn"));
	if (asked_for(params, "hang"))
		msleep(1000000);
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
