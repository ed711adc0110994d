// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The handler of a duplicate REQ keeps the timewait info across the allocation of its answer,
 * while a reject frees it.
 */
// target: rxe
// kind: race
// @ core/cm.c | cm_dup_req_handler | before
static noinline void planted_dup_req_timewait_info(struct cm_work *work,
						   struct cm_timewait_info *info)
{
	struct cm_req_msg *req_msg = (struct cm_req_msg *)work->mad_recv_wc->recv_buf.mad;

	if (info && be32_to_cpu(READ_ONCE(info->remote_qpn)) != IBA_GET(CM_REQ_LOCAL_QPN, req_msg))
		pr_debug("a duplicate REQ names another QP\n");
}

// @ core/cm.c | cm_dup_req_handler | start
	struct cm_timewait_info *pending = NULL;
// @ core/cm.c | cm_dup_req_handler | above if (cm_id_priv->id.state == IB_CM_REQ_RCVD) {
	if (cm_id_priv->id.state == IB_CM_MRA_REQ_SENT)
		pending = cm_id_priv->timewait_info;
// @ core/cm.c | cm_dup_req_handler | above switch (cm_id_priv->id.state) {
	planted_dup_req_timewait_info(work, pending);
