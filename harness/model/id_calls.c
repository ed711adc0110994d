// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/id_calls.h"

enum qp_type {
	QP_TYPE_UC = 3,
	QP_TYPE_UD,
	QP_TYPE_XRC_SEND = 9,
	QP_TYPE_XRC_RECEIVE,
};

int model_read_address(struct arguments *arguments, const char *address_key, const char *port_key,
		       struct ip_endpoint *address)
{
	const char *text = argument_text(arguments, address_key);

	address->port = argument_number(arguments, port_key);
	return !text || ip_addr_parse(&address->addr, text) ? -EINVAL : 0;
}

static void set_channel(struct model_request *request, enum call_channel channel)
{
	request->binding->channel = channel;
	request->id->holds_events = channel >= CHANNEL_UNREAD;
}

/* Only in InfiniBand's own port space does the application choose the type. */
static int set_kind(struct model_request *request)
{
	int64_t type = argument_number(&request->arguments, "qp_type");
	struct rdmacm_id *id = request->id;

	id->space = argument_number_or(&request->arguments, "space", IBCM_TCP_PORT_SPACE);
	id->datagram = id->space == IBCM_UDP_PORT_SPACE || id->space == RDMACM_IPOIB_PORT_SPACE;
	if (id->space != RDMACM_IB_PORT_SPACE)
		return id->datagram || id->space == IBCM_TCP_PORT_SPACE ? 0 : -EINVAL;
	id->datagram = type == QP_TYPE_UD;
	if (type == QP_TYPE_UC)
		id->transport = IBCM_UC;
	if (type == QP_TYPE_XRC_SEND || type == QP_TYPE_XRC_RECEIVE)
		id->transport = IBCM_XRC;
	return 0;
}

int call_create_id(struct model_request *request)
{
	set_channel(request, argument_number(&request->arguments, "channel") & CHANNEL_NONE);
	request->id->isolated = argument_number(&request->arguments, "namespace");
	return set_kind(request);
}

static int call_with_address(struct model_request *request, enum rdmacm_call call,
			     struct rdmacm_params params)
{
	struct arguments *arguments = &request->arguments;
	int64_t scope = argument_number(arguments, "scope");

	params.is_gid = argument_number(arguments, "gid");
	params.scope = scope == SCOPE_DEVICE ? RDMACM_FIRST_DEVICE
		       : scope		     ? RDMACM_SECOND_DEVICE
					     : RDMACM_NO_DEVICE;
	if (model_read_address(arguments, "address", "port", &params.address))
		return -EINVAL;
	return rdmacm_call(request->id, call, &params);
}

static int create_ep(struct model_request *request, enum rdmacm_call call)
{
	set_channel(request, CHANNEL_NONE);
	return set_kind(request) ? -EINVAL
				 : call_with_address(request, call, (struct rdmacm_params){ 0 });
}

int call_create_ep(struct model_request *request)
{
	return create_ep(request, RDMACM_RESOLVE_AT_ONCE);
}

int call_create_passive_ep(struct model_request *request)
{
	return create_ep(request, RDMACM_BIND_ADDR);
}

int call_bind_addr(struct model_request *request)
{
	int err = call_with_address(request, RDMACM_BIND_ADDR, (struct rdmacm_params){ 0 });

	if (!err)
		text_add(&request->answer, " port=%u", request->id->local.port);
	return err;
}

int call_bind_unprivileged(struct model_request *request)
{
	struct rdmacm_params params = { { ip_addr_from_v4((uint8_t[4]){ 0 }),
					  argument_number(&request->arguments, "port") },
					.unprivileged = true };
	struct rdmacm_id *id = rdmacm_create_id(&request->agent->cm, NULL);
	int err = rdmacm_call(id, RDMACM_BIND_ADDR, &params);

	rdmacm_destroy_id(id);
	return err;
}

static nsec_t read_timeout(struct model_request *request)
{
	request->awaits_event = true;
	return argument_number(&request->arguments, "timeout") * MSEC;
}

int call_resolve_addr(struct model_request *request)
{
	struct rdmacm_params params = { .timeout = read_timeout(request) };
	struct ip_endpoint source;

	if (!model_read_address(&request->arguments, "source", "source_port", &source))
		params.source = &source;
	return call_with_address(request, RDMACM_RESOLVE_ADDR, params);
}

int call_resolve_route(struct model_request *request)
{
	struct rdmacm_params params = { .timeout = read_timeout(request) };

	return request->id->device ? rdmacm_call(request->id, RDMACM_RESOLVE_ROUTE, &params)
				   : MODEL_NO_DEVICE;
}

int call_resolve_addrinfo(struct model_request *request)
{
	if (request->binding->addrinfo.port)
		return -EBUSY;
	request->awaits_event = true;
	model_read_address(&request->arguments, "address", "port", &request->binding->addrinfo);
	return rdmacm_call(request->id, RDMACM_RESOLVE_ADDRINFO, &(struct rdmacm_params){ 0 });
}

int call_rdma_listen(struct model_request *request)
{
	int32_t backlog = (int32_t)argument_number(&request->arguments, "backlog");
	const struct rdmacm_id *id = request->id;
	int err = rdmacm_call(request->id, RDMACM_RDMA_LISTEN,
			      &(struct rdmacm_params){ .backlog = backlog > 0 ? backlog : 0 });

	if (!err)
		text_add(&request->answer, " port=%u service_id=%u", id->local.port,
			 id->space << 16 | id->local.port);
	return err;
}

int call_get_request(struct model_request *request)
{
	if (request->binding->channel != CHANNEL_NONE)
		return -EINVAL;
	request->awaits_event = request->binding->waits_for_request = true;
	return 0;
}

int call_set_option(struct model_request *request)
{
	static const struct {
		const char *key;
		enum rdmacm_call call, if_zero;
	} options[] = {
		{ "tos", RDMACM_SET_TOS, RDMACM_SET_TOS },
		{ "reuseaddr", RDMACM_SET_REUSEADDR, RDMACM_CLEAR_REUSEADDR },
		{ "afonly", RDMACM_SET_AFONLY, RDMACM_SET_AFONLY },
		{ "ack_timeout", RDMACM_SET_ACK_TIMEOUT, RDMACM_SET_ACK_TIMEOUT },
		{ "path_mtu", RDMACM_SET_PATH, RDMACM_QUERY },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(options) && !err; i++) {
		uint64_t value = argument_number(&request->arguments, options[i].key);

		if (argument_is_given(&request->arguments, options[i].key))
			err = rdmacm_call(request->id, value ? options[i].call : options[i].if_zero,
					  &(struct rdmacm_params){ .value = value });
	}
	return err;
}

int call_set_local_ece(struct model_request *request)
{
	struct rdmacm_ece ece = { argument_number(&request->arguments, "vendor_id"),
				  argument_number(&request->arguments, "options") };

	if (rdmacm_qp(request->id) || !ece.vendor_id)
		return -EINVAL;
	request->id->ece = ece;
	return 0;
}

int call_join_multicast(struct model_request *request)
{
	bool send_only = argument_number(&request->arguments, "send_only");

	request->awaits_event = true;
	return call_with_address(request, RDMACM_JOIN_MULTICAST,
				 (struct rdmacm_params){ .send_only = send_only });
}

int call_leave_multicast(struct model_request *request)
{
	return call_with_address(request, RDMACM_LEAVE_MULTICAST, (struct rdmacm_params){ 0 });
}

int call_migrate_id(struct model_request *request)
{
	enum call_channel channel = argument_number(&request->arguments, "channel") & CHANNEL_NONE;

	if (request->id->removed ||
	    (channel == CHANNEL_NONE && request->binding->channel == CHANNEL_NONE))
		return -EINVAL;
	set_channel(request, channel);
	return 0;
}

int call_write_cm_event(struct model_request *request)
{
	struct rdmacm_params params = { .status =
						(int)argument_number(&request->arguments, "status"),
					.value = argument_number(&request->arguments, "arg") };

	return rdmacm_call(request->id, RDMACM_WRITE_EVENT, &params);
}
