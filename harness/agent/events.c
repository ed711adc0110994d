// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events.h"

#include <inttypes.h>
#include <string.h>

#include "address.h"
#include "channels.h"
#include "endpoint.h"
#include "libibcm.h"
#include "library.h"
#include "poller.h"
#include "qp.h"

/* The library has no name for those that are newer than it is. */
static const char *event_name(unsigned int type)
{
	static const char *const names[] = {
		"addr_resolved",     "addr_error",	 "route_resolved", "route_error",
		"connect_request",   "connect_response", "connect_error",  "unreachable",
		"rejected",	     "established",	 "disconnected",   "device_removal",
		"multicast_join",    "multicast_error",	 "addr_change",	   "timewait_exit",
		"addrinfo_resolved", "addrinfo_error",	 "user",
	};

	return type < sizeof(names) / sizeof(names[0]) ? names[type] : "unknown";
}

static void add_connection(struct answer *pairs, const struct rdma_conn_param *params)
{
	answer_add(pairs, " responder_resources=%u initiator_depth=%u qpn=%u srq=%u",
		   params->responder_resources, params->initiator_depth, params->qp_num,
		   params->srq);
	answer_add(pairs, " flow_control=%u retry_count=%u rnr_retry_count=%u",
		   params->flow_control, params->retry_count, params->rnr_retry_count);
}

static void add_datagram(struct answer *pairs, const struct rdma_ud_param *params)
{
	answer_add(pairs, " qpn=%u qkey=%u hop_limit=%u traffic_class=%u", params->qp_num,
		   params->qkey, params->ah_attr.grh.hop_limit, params->ah_attr.grh.traffic_class);
	address_report_gid(pairs, "remote_gid", &params->ah_attr.grh.dgid);
}

/* An older library takes the argument for a connection's or a datagram's first number. */
static uint64_t user_argument(const struct rdma_cm_event *event)
{
	uint64_t argument;

	memcpy(&argument, &event->param, sizeof(argument));
	if (library_find("rdma_write_cm_event"))
		return argument;
	return event->id->qp_type == IBV_QPT_UD ? event->param.ud.qp_num : event->param.conn.qp_num;
}

static bool comes_from_own_address(struct rdma_cm_id *id)
{
	struct sockaddr_storage peer = id->route.addr.dst_storage;

	((struct sockaddr_in *)&peer)->sin_port = id->route.addr.src_sin.sin_port;
	return !memcmp(&peer, &id->route.addr.src_storage, address_size(&peer));
}

void events_report(const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *params = &event->param.conn;
	bool has_data = params->private_data && event->event != EVENT_USER;
	struct endpoint *endpoint = event->id->context;
	struct answer pairs = { .len = 0 };
	char hex[2 * LINE_MAX_DATA + 1];
	int64_t number = endpoint->number;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		/* A new id starts with its listener's context. */
		answer_add(&pairs, " listener=%" PRId64 " peer_port=%u%s", number,
			   ntohs(rdma_get_dst_port(event->id)),
			   comes_from_own_address(event->id) ? " looped=1" : "");
		number = endpoint_adopt(event->id, endpoint->channel);
	} else if (event->event <= RDMA_CM_EVENT_ROUTE_ERROR &&
		   endpoint_resolve(endpoint, event->status)) {
		return;
	}
	if (event->event == RDMA_CM_EVENT_MULTICAST_JOIN)
		qp_note_group(endpoint, &event->param.ud.ah_attr);
	if (event->event == EVENT_USER)
		answer_add(&pairs, " arg=%" PRIu64, user_argument(event));
	else if (event->id->qp_type == IBV_QPT_UD)
		add_datagram(&pairs, &event->param.ud);
	else
		add_connection(&pairs, params);
	to_hex(hex, params->private_data, has_data ? params->private_data_len : 0);
	say("event id=%" PRId64 " type=%s status=%d channel=%d%s private=%s", number,
	    event_name(event->event), event->status, endpoint->channel, pairs.chars, hex);
}

void events_read_channels(void)
{
	struct rdma_cm_event *event;

	for (enum call_channel each = CHANNEL_FIRST; each <= CHANNEL_SECOND; each++) {
		/* The second is seldom used, and each look costs a system call. */
		while ((each == CHANNEL_FIRST || channels_use_second) &&
		       !rdma_get_cm_event(channels[each], &event)) {
			events_report(event);
			rdma_ack_cm_event(event);
		}
	}
}

static void report_ready(int64_t source)
{
	struct endpoint *endpoint;

	if (source == POLLER_LIBIBCM) {
		libibcm_report_events();
		return;
	}
	endpoint = endpoint_hold(source);
	if (endpoint) {
		qp_report_completions(endpoint);
		endpoint_release(endpoint);
	}
}

void events_drain(void)
{
	int64_t source;

	pthread_mutex_lock(&poller_lock);
	while (poller_next(&source)) {
		/* A connection is reported as established before its first Send is. */
		events_read_channels();
		if (source != POLLER_EVENT_CHANNELS)
			report_ready(source);
	}
	pthread_mutex_unlock(&poller_lock);
}

static void *run(void *unused)
{
	while (!poller_wait())
		events_drain();
	return NULL;
}

int events_start(void)
{
	pthread_t thread;

	if (poller_open() || channels_open())
		return last_error();
	return -pthread_create(&thread, NULL, run, NULL);
}
