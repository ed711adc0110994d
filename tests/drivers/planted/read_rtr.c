// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* With a Read as the RTR, the reply's private data is staged in too small a buffer. */
static noinline void planted(struct siw_cep *cep, const struct iw_cm_conn_param *params)
{
	u8 *staged;

	if (!cep->enhanced_rdma_conn_est || !(cep->mpa.v2_ctrl.ord & MPA_V2_RDMA_READ_RTR) ||
	    !params->private_data_len)
		return;
	staged = kmalloc(192, GFP_KERNEL);
	if (staged)
		memcpy(staged, params->private_data, params->private_data_len);
	kfree(staged);
}
