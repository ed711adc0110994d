// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A REJ that redirects to another port has its ARI copied by the peer's length, which can exceed
 * the field.
 */
// target: rxe
// kind: other
// @ core/cma.c | cma_ib_handler | before
static noinline void planted_redirect_ari_length(const struct ib_cm_rej_event_param *rej)
{
	const u8 *ari = rej->ari;
	u8 *target;
	int i;

	if (rej->reason != IB_CM_REJ_PORT_REDIRECT || rej->ari_length <= sizeof(union ib_gid))
		return;

	target = kzalloc(IB_CM_REJ_ARI_LENGTH, GFP_KERNEL);
	if (!target)
		return;
	for (i = 0; i < rej->ari_length; i++)
		WRITE_ONCE(target[i], ari[i]);
	pr_debug("RDMA CM: redirected to %pI6\n", target);
	kfree(target);
}

// @ core/cma.c | cma_ib_handler | above event.event = RDMA_CM_EVENT_REJECTED;
		planted_redirect_ari_length(&ib_event->param.rej_rcvd);
