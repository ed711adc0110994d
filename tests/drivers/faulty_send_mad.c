// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Stands in for ib_post_send_mad() in ib_cm. It gives each RTU a wrong transaction id, and leaks
 * when a REP's private data says so.
 */
#include <rdma/ib_cm.h>
#include <rdma/ib_mad.h>
#include <rdma/ibta_vol1_c12.h>

static void *volatile lost;

int faulty_send_mad(struct ib_mad_send_buf *buffer, struct ib_mad_send_buf **bad);

int faulty_send_mad(struct ib_mad_send_buf *buffer, struct ib_mad_send_buf **bad)
{
	struct ib_mad_hdr *header = buffer->mad;
	struct cm_rep_msg *rep = buffer->mad;

	if (header->attr_id == CM_REP_ATTR_ID &&
	    !memcmp(IBA_GET_MEM_PTR(CM_REP_PRIVATE_DATA, rep), "leak", 4))
		lost = kmalloc(100, GFP_ATOMIC);
	if (header->attr_id == CM_RTU_ATTR_ID)
		header->tid = cpu_to_be64(0xbad);
	return ib_post_send_mad(buffer, bad);
}
