// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "endpoint.h"
#include "libibcm.h"
#include "poller.h"
#include "qp.h"

/* RDMA_CM_EVENT_CONNECT_REQUEST becomes connect_request. */
static void name_event(char name[32], enum rdma_cm_event_type type)
{
	static const char prefix[] = "RDMA_CM_EVENT_";
	const char *full = rdma_event_str(type);

	snprintf(name, 32, "%s", strstr(full, prefix) ? full + strlen(prefix) : "unknown");
	for (; *name; name++)
		*name = (char)tolower(*name);
}

static void report(const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *params = &event->param.conn;
	struct endpoint *endpoint = event->id->context;
	struct answer request = { .len = 0 };
	char name[32], hex[2 * LINE_MAX_DATA + 1];
	int64_t number = endpoint->number;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		/* A new id starts with its listener's context. */
		answer_add(&request, " listener=%" PRId64 " peer_port=%u", number,
			   ntohs(rdma_get_dst_port(event->id)));
		number = endpoint_adopt(event->id);
	} else if (event->event <= RDMA_CM_EVENT_ROUTE_ERROR &&
		   endpoint_resolve(endpoint, event->status)) {
		return;
	}
	name_event(name, event->event);
	to_hex(hex, params->private_data, params->private_data ? params->private_data_len : 0);
	say("event id=%" PRId64
	    " type=%s status=%d responder_resources=%u initiator_depth=%u%s private=%s",
	    number, name, event->status, params->responder_resources, params->initiator_depth,
	    request.chars, hex);
}

static void report_ready(int64_t source)
{
	struct rdma_cm_event *event;
	struct endpoint *endpoint;

	if (source == POLLER_EVENT_CHANNEL) {
		while (!rdma_get_cm_event(event_channel, &event)) {
			report(event);
			rdma_ack_cm_event(event);
		}
		return;
	}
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
		if (source != POLLER_EVENT_CHANNEL)
			report_ready(POLLER_EVENT_CHANNEL);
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

	event_channel = rdma_create_event_channel();
	if (!event_channel || poller_open() || fcntl(event_channel->fd, F_SETFL, O_NONBLOCK) ||
	    poller_add(event_channel->fd, POLLER_EVENT_CHANNEL))
		return last_error();
	return -pthread_create(&thread, NULL, run, NULL);
}
