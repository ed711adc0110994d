// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* When a rejection's private data comes in pieces, the first is freed and still used. */
static noinline void planted(struct siw_cep *cep)
{
	if (cep->state == SIW_EPSTATE_AWAIT_MPAREP && cep->mpa.bytes_rcvd > sizeof(struct mpa_rr) &&
	    cep->mpa.hdr.params.bits & MPA_RR_FLAG_REJECT)
		kfree(cep->mpa.pdata);
}
