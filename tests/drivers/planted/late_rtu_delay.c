// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A late RTU frees the record of the REP's MRA after a notify but keeps the pointer, which a
 * DREQ then reads.
 */
// target: rxe
// kind: sequence
// @ core/cm.c | cm_id_private | below atomic_t work_count;
	struct cm_rep_delay *rep_delay;
	bool rep_delay_owned;
	bool rep_delay_notified;
// @ core/cm.c | cm_destroy_id | before
struct cm_rep_delay {
	unsigned long since;
	int timeout_ms;
};

static void cm_put_rep_delay(struct cm_id_private *cm_id_priv)
{
	if (cm_id_priv->rep_delay_owned)
		kfree(cm_id_priv->rep_delay);
	cm_id_priv->rep_delay_owned = false;
}

static noinline void planted_late_rtu_delay(struct cm_id_private *cm_id_priv)
{
	struct cm_rep_delay *delay = cm_id_priv->rep_delay;

	if (delay)
		WRITE_ONCE(delay->since, jiffies);
}

// @ core/cm.c | cm_destroy_id | above kfree(cm_id_priv->private_data);
	cm_put_rep_delay(cm_id_priv);
// @ core/cm.c | cm_mra_handler | below cm_id_priv->id.state = IB_CM_MRA_REP_RCVD;
		cm_id_priv->rep_delay = kzalloc(sizeof(*cm_id_priv->rep_delay), GFP_ATOMIC);
		if (cm_id_priv->rep_delay) {
			cm_id_priv->rep_delay->timeout_ms = timeout;
			cm_id_priv->rep_delay_owned = true;
		}
// @ core/cm.c | cm_establish | below cm_id->state = IB_CM_ESTABLISHED;
		cm_id_priv->rep_delay_notified = true;
// @ core/cm.c | cm_rtu_handler | below spin_lock_irq(&cm_id_priv->lock);
	cm_put_rep_delay(cm_id_priv);
	if (!cm_id_priv->rep_delay_notified)
		cm_id_priv->rep_delay = NULL;
// @ core/cm.c | cm_dreq_handler | above cm_id_priv->id.state = IB_CM_DREQ_RCVD;
	planted_late_rtu_delay(cm_id_priv);
