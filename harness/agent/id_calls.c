// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "id_calls.h"

#include <endian.h>
#include <infiniband/sa.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "address.h"
#include "channels.h"
#include "device.h"
#include "endpoint.h"
#include "events.h"
#include "host.h"
#include "library.h"
#include "namespace.h"
#include "poller.h"
#include "privilege.h"
#include "qp.h"

#define PATH_HOP_LIMIT 64
#define PATH_LIFETIME 16
#define SEND_ONLY_JOIN 1

static enum call_channel read_channel(struct arguments *arguments)
{
	enum call_channel channel = argument_number(arguments, "channel") & CHANNEL_NONE;

	channels_use_second |= channel == CHANNEL_SECOND;
	return channel;
}

int call_create_id(struct request *request)
{
	struct arguments *arguments = &request->arguments;
	enum call_channel channel = read_channel(arguments);
	bool elsewhere = argument_number(arguments, "namespace");
	int err = elsewhere ? namespace_enter() : 0;
	struct rdma_cm_id *id;

	if (err)
		return err;
	err = result_of(rdma_create_id(channels[channel], &id, NULL,
				       argument_number_or(arguments, "space", RDMA_PS_TCP)));
	if (!err)
		endpoint_attach(request->endpoint, id, channel);
	return elsewhere && namespace_leave() ? -EOPNOTSUPP : err;
}

static int create_ep(struct request *request, int flags)
{
	struct arguments *arguments = &request->arguments;
	int space = (int)argument_number_or(arguments, "space", RDMA_PS_TCP), err;
	bool is_datagram = space == RDMA_PS_UDP || space == RDMA_PS_IPOIB;
	struct rdma_addrinfo *info, hints = { .ai_flags = flags | RAI_NUMERICHOST | RAI_NOROUTE };
	struct rdma_cm_id *id;

	hints.ai_port_space = space;
	hints.ai_qp_type = is_datagram ? IBV_QPT_UD : IBV_QPT_RC;
	if (rdma_getaddrinfo(argument_text(arguments, "address"), argument_text(arguments, "port"),
			     &hints, &info))
		return -EINVAL;
	/* As a hint, a type that sockets lack would be refused. */
	info->ai_qp_type = (int)argument_number_or(arguments, "qp_type", hints.ai_qp_type);
	err = result_of(rdma_create_ep(&id, info, NULL, NULL));
	if (!err)
		endpoint_attach(request->endpoint, id, CHANNEL_NONE);
	rdma_freeaddrinfo(info);
	return err;
}

int call_create_ep(struct request *request)
{
	return create_ep(request, 0);
}

int call_create_passive_ep(struct request *request)
{
	return create_ep(request, RAI_PASSIVE);
}

/* Applies the keys "gid" and "scope". */
static void set_family(struct request *request, struct sockaddr_storage *address)
{
	uint32_t scope = argument_number(&request->arguments, "scope");
	char name[IF_NAMESIZE] = HOST_SECOND_INTERFACE;

	if (scope == SCOPE_DEVICE)
		device_interface(name);
	if (scope == SCOPE_DEVICE || scope == SCOPE_SECOND)
		scope = if_nametoindex(name);
	if (address->ss_family == AF_INET6)
		((struct sockaddr_in6 *)address)->sin6_scope_id = scope;
	if (argument_number(&request->arguments, "gid"))
		address_make_gid(address, request->endpoint->id->ps);
}

int call_bind_addr(struct request *request)
{
	struct rdma_cm_id *id = request->endpoint->id;
	struct sockaddr_storage address;

	if (address_parse(&request->arguments, &address))
		return -EINVAL;
	set_family(request, &address);
	if (rdma_bind_addr(id, (struct sockaddr *)&address))
		return last_error();
	answer_add(&request->answer, " port=%u", ntohs(rdma_get_src_port(id)));
	return 0;
}

static int bind_passing_id(void *address)
{
	struct rdma_cm_id *id;
	int err;

	if (rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP))
		return last_error();
	err = result_of(rdma_bind_addr(id, address));
	rdma_destroy_id(id);
	return err;
}

int call_bind_unprivileged(struct request *request)
{
	struct sockaddr_in any = { AF_INET, htons(argument_number(&request->arguments, "port")) };

	return privilege_run_without(bind_passing_id, &any);
}

int call_resolve_addr(struct request *request)
{
	struct arguments *arguments = &request->arguments;
	struct sockaddr_storage source, peer;
	bool has_source = !address_parse_keys(arguments, "source", "source_port", &source);

	if (address_parse(arguments, &peer))
		return -EINVAL;
	set_family(request, &peer);
	if (has_source)
		set_family(request, &source);
	return result_of(rdma_resolve_addr(
		request->endpoint->id, has_source ? (struct sockaddr *)&source : NULL,
		(struct sockaddr *)&peer, (int)argument_number(arguments, "timeout")));
}

int call_resolve_route(struct request *request)
{
	int timeout = (int)argument_number(&request->arguments, "timeout");
	struct rdma_cm_id *id = request->endpoint->id;

	return id->verbs ? result_of(rdma_resolve_route(id, timeout)) : ENDPOINT_NO_DEVICE;
}

int call_resolve_addrinfo(struct request *request)
{
	int (*resolve)(struct rdma_cm_id *, const char *, const char *, const void *) =
		library_find("rdma_resolve_addrinfo");
	struct arguments *arguments = &request->arguments;

	if (!resolve)
		return -EOPNOTSUPP;
	return result_of(resolve(request->endpoint->id, argument_text(arguments, "address"),
				 argument_text(arguments, "port"), NULL));
}

int call_rdma_listen(struct request *request)
{
	struct rdma_cm_id *id = request->endpoint->id;
	unsigned int port;

	if (rdma_listen(id, (int)argument_number(&request->arguments, "backlog")))
		return last_error();
	port = ntohs(rdma_get_src_port(id));
	answer_add(&request->answer, " port=%u service_id=%u", port, id->ps << 16 | port);
	return 0;
}

int call_get_request(struct request *request)
{
	struct rdma_cm_id *id;

	if (rdma_get_request(request->endpoint->id, &id))
		return last_error();
	/* Destroying the listener would wait for this event. */
	pthread_mutex_lock(&poller_lock);
	events_report(id->event);
	rdma_ack_cm_event(id->event);
	id->event = NULL;
	pthread_mutex_unlock(&poller_lock);
	return 0;
}

static int set_path(struct rdma_cm_id *id, unsigned int mtu)
{
	const struct rdma_ib_addr *ib = &id->route.addr.addr.ibaddr;
	/* The kernel must pass over the first, which is not a primary path. */
	struct ibv_path_data paths[2] = {
		[1] = { IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL,
			.path = { .dgid = ib->dgid,
				  .sgid = ib->sgid,
				  .flowlabel_hoplimit = htobe32(PATH_HOP_LIMIT),
				  .reversible_numpath = IBV_PATH_RECORD_REVERSIBLE | 1,
				  .pkey = 0xffff,
				  .mtu = mtu,
				  .packetlifetime = PATH_LIFETIME } }
	};

	return result_of(
		rdma_set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, paths, sizeof(paths)));
}

int call_set_option(struct request *request)
{
	static const struct {
		const char *key;
		int name;
		bool is_byte;
	} options[] = {
		{ "tos", RDMA_OPTION_ID_TOS, true },
		{ "reuseaddr", RDMA_OPTION_ID_REUSEADDR, false },
		{ "afonly", RDMA_OPTION_ID_AFONLY, false },
		{ "ack_timeout", OPTION_ID_ACK_TIMEOUT, true },
	};
	struct arguments *arguments = &request->arguments;
	unsigned int mtu = argument_number(arguments, "path_mtu");
	struct rdma_cm_id *id = request->endpoint->id;

	for (size_t i = 0; i < sizeof(options) / sizeof(options[0]); i++) {
		int number = (int)argument_number(arguments, options[i].key);
		uint8_t byte = number;

		if (argument_is_given(arguments, options[i].key) &&
		    rdma_set_option(id, RDMA_OPTION_ID, options[i].name,
				    options[i].is_byte ? (void *)&byte : &number,
				    options[i].is_byte ? sizeof(byte) : sizeof(number)))
			return last_error();
	}
	return mtu ? set_path(id, mtu) : 0;
}

int call_set_local_ece(struct request *request)
{
	int (*set)(struct rdma_cm_id *, uint32_t[3]) = library_find("rdma_set_local_ece");
	uint32_t ece[3] = { argument_number(&request->arguments, "vendor_id"),
			    argument_number(&request->arguments, "options") };

	return set ? result_of(set(request->endpoint->id, ece)) : -EOPNOTSUPP;
}

int call_join_multicast(struct request *request)
{
	int (*join_ex)(struct rdma_cm_id *, void *, void *) =
		library_find("rdma_join_multicast_ex");
	struct rdma_cm_id *id = request->endpoint->id;
	struct sockaddr_storage group;
	struct {
		uint32_t mask, flags;
		struct sockaddr_storage *group;
	} send_only = { 3, SEND_ONLY_JOIN, &group };
	int err;

	if (address_parse(&request->arguments, &group))
		return -EINVAL;
	if (!argument_number(&request->arguments, "send_only"))
		err = result_of(rdma_join_multicast(id, (struct sockaddr *)&group, NULL));
	else
		err = join_ex ? result_of(join_ex(id, &send_only, NULL)) : -EOPNOTSUPP;
	/* A synchronous id keeps the event for itself. */
	if (!err && request->endpoint->channel == CHANNEL_NONE && id->event)
		qp_note_group(request->endpoint, &id->event->param.ud.ah_attr);
	return err;
}

int call_leave_multicast(struct request *request)
{
	struct sockaddr_storage group;

	if (address_parse(&request->arguments, &group))
		return -EINVAL;
	return result_of(rdma_leave_multicast(request->endpoint->id, (struct sockaddr *)&group));
}

/* No event may be half read meanwhile. Those that move wake nobody up. */
int call_migrate_id(struct request *request)
{
	enum call_channel channel = read_channel(&request->arguments);
	struct endpoint *endpoint = request->endpoint;
	int err;

	pthread_mutex_lock(&poller_lock);
	err = result_of(rdma_migrate_id(endpoint->id, channels[channel]));
	if (!err)
		endpoint_attach(endpoint, endpoint->id, channel);
	events_read_channels();
	pthread_mutex_unlock(&poller_lock);
	return err;
}

int call_write_cm_event(struct request *request)
{
	int (*raise_event)(struct rdma_cm_id *, int, int, uint64_t) =
		library_find("rdma_write_cm_event");

	if (!raise_event)
		return -EOPNOTSUPP;
	return result_of(raise_event(request->endpoint->id, EVENT_USER,
				     (int)argument_number(&request->arguments, "status"),
				     argument_number(&request->arguments, "arg")));
}

/* The agent itself must go on, so it lets go of the files, and then of the library's side. */
int call_exit(struct request *request)
{
	int old_fds[CHANNEL_NONE], err;

	pthread_mutex_lock(&poller_lock);
	err = channels_renew(old_fds);
	if (!err)
		endpoint_orphan_all();
	pthread_mutex_unlock(&poller_lock);
	if (err)
		return err;
	for (enum call_channel each = 0; each < CHANNEL_NONE; each++)
		close(old_fds[each]);
	endpoint_destroy_all();
	return 0;
}
