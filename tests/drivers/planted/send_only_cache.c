// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * An id that leaves its send-only group after joining another keeps a pointer to it, which the
 * next join reads.
 */
// target: rxe
// kind: sequence
// @ core/cma_priv.h | rdma_id_private | below mc_list;
	struct cma_multicast	*last_send_only;
// @ core/cma.c | rdma_join_multicast | before
static noinline void planted_send_only_cache(struct rdma_id_private *id_priv,
					     struct cma_multicast *mc)
{
	struct cma_multicast *last = id_priv->last_send_only;

	if (last && READ_ONCE(last->addr.ss_family) != mc->addr.ss_family)
		pr_debug("RDMA CM: groups of two families on one id\n");
	if (mc->join_state == BIT(SENDONLY_FULLMEMBER_JOIN))
		id_priv->last_send_only = mc;
}

// @ core/cma.c | rdma_join_multicast | above list_add(&mc->list, &id_priv->mc_list);
	planted_send_only_cache(id_priv, mc);
// @ core/cma.c | rdma_leave_multicast | above list_del(&mc->list);
		if (list_is_first(&mc->list, &id_priv->mc_list) && id_priv->last_send_only == mc)
			id_priv->last_send_only = NULL;
