// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A vendor's tag deep in the request's private data leads to a WARN. */
// target: siw
// @ sw/siw/siw_cm.c | siw_proc_mpareq | before
static noinline void planted_constant(struct siw_cep *cep)
{
	if (be16_to_cpu(cep->mpa.hdr.params.pd_len) >= 44)
		WARN_ON(be32_to_cpup((__be32 *)(cep->mpa.pdata + 40)) == 0x5afec0de);
}

// @ sw/siw/siw_cm.c | siw_proc_mpareq | above req = &
planted_constant(cep);
