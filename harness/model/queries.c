// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/queries.h"

#include <errno.h>
#include <inttypes.h>

#define DEFAULT_PKEY 0xffff

static void add_address(struct text *out, const char *key, const struct ip_addr *addr)
{
	text_add(out, " %s=", key);
	ip_addr_print(out, addr);
}

int call_query_addr(struct model_request *request)
{
	const struct rdmacm_id *id = request->id;
	struct text *out = &request->answer;

	add_address(out, "address", &id->local.addr);
	add_address(out, "peer_address", &id->remote.addr);
	text_add(out, " port=%u peer_port=%u gid=%d service_id=%u", id->local.port, id->remote.port,
		 id->is_gid, id->space << 16 | id->local.port);
	text_add(out, " guid=0x%" PRIx64 " port_num=%d pkey=%d paths=%d",
		 id->device ? id->cm->ib.guid + id->device - RDMACM_FIRST_DEVICE : 0, !!id->device,
		 id->device ? DEFAULT_PKEY : 0, !!id->path.mtu);
	add_address(out, "local_gid", &id->local.addr);
	add_address(out, "remote_gid", &id->remote.addr);
	if (id->path.mtu)
		text_add(out, " mtu=%u traffic_class=%u hop_limit=%d sl=0 flow_label=0 lifetime=%d",
			 id->path.mtu, id->path.traffic_class, RDMACM_HOP_LIMIT,
			 id->ack_timeout ? id->ack_timeout - 1 : 16);
	return 0;
}

int call_query_addrinfo(struct model_request *request)
{
	struct ip_endpoint *found = &request->binding->addrinfo;

	if (!found->port)
		return -ENOENT;
	add_address(&request->answer, "peer_address", &found->addr);
	text_add(&request->answer, " peer_port=%u", found->port);
	found->port = 0;
	return 0;
}

int call_init_qp_attr(struct model_request *request)
{
	uint32_t state = argument_number(&request->arguments, "state");
	struct text *out = &request->answer;
	struct ibcm_qp_attributes wanted;

	if (state > QP_ERROR || rdmacm_qp_attributes(request->id, state, &wanted))
		return -EINVAL;
	text_add(out, " mask=0 peer_qpn=%u send_psn=%u receive_psn=%u ird=%u ord=%u",
		 wanted.qp.peer_number, wanted.qp.send_psn, wanted.qp.receive_psn, wanted.qp.ird,
		 wanted.qp.ord);
	text_add(out, " port_num=1 access=0 qkey=%u ack_timeout=%u",
		 request->id->datagram ? RDMACM_UDP_QKEY : 0, wanted.ack_timeout);
	text_add(out, " retry_count=%u rnr_retry_count=%u mtu=%u sl=%u", wanted.retry_count,
		 wanted.rnr_retry_count, wanted.mtu, wanted.path.sl);
	text_add(out, " traffic_class=%u hop_limit=%u flow_label=%u", wanted.path.traffic_class,
		 wanted.path.hop_limit, wanted.path.flow_label);
	add_address(out, "remote_gid", &wanted.path.peer_gid);
	return 0;
}

int call_get_remote_ece(struct model_request *request)
{
	const struct rdmacm_ece *ece = &request->id->peer_ece;

	if (rdmacm_qp(request->id))
		return -EINVAL;
	text_add(&request->answer, " vendor_id=%u options=%u", ece->vendor_id, ece->options);
	return 0;
}
