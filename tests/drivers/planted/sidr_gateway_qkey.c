// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A SIDR_REP with the Q_Key of a gateway has all its private data copied into a shorter cookie. */
// target: rxe
// kind: constant
// @ core/cma.c | cma_sidr_rep_handler | before
#define CMA_GATEWAY_QKEY	0x6d2f41b7
#define CMA_GATEWAY_COOKIE_SIZE	128

static noinline void planted_sidr_gateway_qkey(const u8 *data, size_t len)
{
	u8 *cookie = kmalloc(CMA_GATEWAY_COOKIE_SIZE, GFP_KERNEL);
	size_t i;

	if (!cookie)
		return;
	for (i = 0; i < len; i++)
		WRITE_ONCE(cookie[i], data[i]);
	kfree(cookie);
}

// @ core/cma.c | cma_sidr_rep_handler | above ret = cma_set_qkey(id_priv, rep->qkey);
		if (rep->qkey == CMA_GATEWAY_QKEY)
			planted_sidr_gateway_qkey(event.param.ud.private_data,
						  event.param.ud.private_data_len);
