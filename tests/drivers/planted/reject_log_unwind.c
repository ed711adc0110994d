// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The log entry of an MPA Request that the driver refuses is used after its release if the copy
 * of the private data cannot be allocated.
 */
// target: siw
// kind: error path
// @ sw/siw/siw_cm.c | siw_proc_mpareq | before
struct siw_reject_log {
	void *data;
	u16 len;
};

static noinline int siw_fill_reject_log(struct siw_reject_log *log, const void *pdata, u16 pd_len)
{
	log->data = kzalloc(pd_len + 1, GFP_KERNEL);
	if (!log->data) {
		kfree(log);
		return -ENOMEM;
	}
	memcpy(log->data, pdata, pd_len);
	log->len = pd_len;
	return 0;
}

static noinline void planted_reject_log_unwind(struct siw_cep *cep, const void *pdata, u16 pd_len)
{
	struct siw_reject_log *log = kzalloc(sizeof(*log), GFP_KERNEL);

	if (!log)
		return;
	if (!siw_fill_reject_log(log, pdata, pd_len))
		siw_dbg_cep(cep, "rejected with %u bytes\n", log->len);
	kfree(log->data);
	kfree(log);
}

// @ sw/siw/siw_cm.c | siw_proc_mpareq | below req->params.bits |= MPA_RR_FLAG_REJECT;
	if (pd_len)
		planted_reject_log_unwind(cep, cep->mpa.pdata, pd_len);
