// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A DREP's private data is copied and forgotten, on an unreliable connection. */
static noinline void planted(struct cm_id_private *state, const void *data, u8 len)
{
	static void *volatile copy;

	if (state->id.state == IB_CM_DREQ_RCVD && state->qp_type == IB_QPT_UC && len)
		copy = kmemdup(data, len, GFP_ATOMIC);
}
