// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A rejecting MPA Reply that is not enhanced overruns a buffer if its private data's length does
 * not fit in a byte.
 */
// target: siw
// kind: other
// @ sw/siw/siw_cm.c | siw_proc_mpareply | before
static noinline void planted_plain_reject_length(struct siw_cep *cep)
{
	u16 pd_len = be16_to_cpu(cep->mpa.hdr.params.pd_len);
	u8 size = pd_len;
	char *text;
	int i;

	if (!pd_len || (cep->mpa.hdr.params.bits & MPA_RR_FLAG_ENHANCED))
		return;

	text = kzalloc(size + 1, GFP_KERNEL);
	if (!text)
		return;
	for (i = 0; i < pd_len; i++)
		WRITE_ONCE(text[i], cep->mpa.pdata[i]);
	siw_dbg_cep(cep, "rejected: %s\n", text);
	kfree(text);
}

// @ sw/siw/siw_cm.c | siw_proc_mpareply | below "got mpa reject
		planted_plain_reject_length(cep);
