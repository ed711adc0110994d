// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A redirect's information is copied at the length that the REJ claims. */
static noinline void planted(struct cm_work *work)
{
	struct cm_rej_msg *rej = (struct cm_rej_msg *)work->mad_recv_wc->recv_buf.mad;
	unsigned int reason = IBA_GET(CM_REJ_REASON, rej);
	u8 *copy;

	if (reason != IB_CM_REJ_PORT_CM_REDIRECT && reason != IB_CM_REJ_PORT_REDIRECT)
		return;
	copy = kmalloc(96, GFP_ATOMIC);
	if (copy)
		memcpy(copy, (u8 *)rej + 36, IBA_GET(CM_REJ_REJECTED_INFO_LENGTH, rej));
	kfree(copy);
}
