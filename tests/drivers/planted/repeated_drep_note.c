// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A DREQ that is repeated in timewait leaks a note if the allocation of the DREP fails. */
// target: rxe
// kind: error path
// @ core/cm.c | cm_dreq_handler | before
static noinline __be64 *planted_repeated_drep_note(struct cm_dreq_msg *dreq_msg)
{
	__be64 *note = kmalloc_array(2, sizeof(*note), GFP_ATOMIC);

	if (note) {
		note[0] = dreq_msg->hdr.tid;
		note[1] = cpu_to_be64(jiffies);
	}
	return note;
}

// @ core/cm.c | cm_dreq_handler | start
	__be64 *repeat_note;
// @ core/cm.c | cm_dreq_handler | above msg = cm_alloc_response_msg_no_ah(
		repeat_note = planted_repeated_drep_note(dreq_msg);
// @ core/cm.c | cm_dreq_handler | above cm_format_drep(
		kfree(repeat_note);
