// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An RTU's private data goes into the buffer that an MRA's has left, whatever its size. */
static noinline void planted(struct ib_cm_id *id, const void *data, u8 len)
{
	struct cm_id_private *state = container_of(id, struct cm_id_private, id);

	if (id->state == IB_CM_MRA_REP_SENT && state->private_data && data)
		memcpy(state->private_data, data, len);
}
