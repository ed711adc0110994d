// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Stands in for ib_post_send_mad() in ib_cm, and gives each RTU a wrong transaction id. */
#include <rdma/ib_cm.h>
#include <rdma/ib_mad.h>

int faulty_send_mad(struct ib_mad_send_buf *buffer, struct ib_mad_send_buf **bad);

int faulty_send_mad(struct ib_mad_send_buf *buffer, struct ib_mad_send_buf **bad)
{
	struct ib_mad_hdr *header = buffer->mad;

	if (header->attr_id == CM_RTU_ATTR_ID)
		header->tid = cpu_to_be64(0xbad);
	return ib_post_send_mad(buffer, bad);
}
