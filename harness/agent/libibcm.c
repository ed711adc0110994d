// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libibcm.h"

#ifdef WITH_LIBIBCM
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>

#include "address.h"
#include "libibcm_calls.h"
#include "poller.h"

/* Apart from those of rdma_cm's requests. */
#define FIRST_REQUEST (AGENT_FIRST_CHILD_ID + AGENT_FIRST_CHILD_ID / 2)

/* No call blocks, so one lock is enough. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ib_cm_device *device;
static struct cm_endpoint *endpoints;
static int64_t next_request = FIRST_REQUEST;

int libibcm_open(struct ibv_context *verbs)
{
	pthread_mutex_lock(&lock);
	if (!device && (device = ib_cm_open_device(verbs)) &&
	    (fcntl(device->fd, F_SETFL, O_NONBLOCK) || poller_add(device->fd, POLLER_LIBIBCM))) {
		ib_cm_close_device(device);
		device = NULL;
	}
	pthread_mutex_unlock(&lock);
	return device ? 0 : -ENODEV;
}

static struct cm_endpoint *add(int64_t number, struct ib_cm_id *id)
{
	struct cm_endpoint *endpoint = malloc(sizeof(*endpoint));

	if (!endpoint)
		abort();
	*endpoint = (struct cm_endpoint){ endpoints, number, id };
	id->context = endpoints = endpoint;
	return endpoint;
}

static void remove_endpoint(struct cm_endpoint **link)
{
	struct cm_endpoint *endpoint = *link;

	*link = endpoint->next;
	free(endpoint);
}

void libibcm_destroy_all(void)
{
	pthread_mutex_lock(&lock);
	while (endpoints) {
		ib_cm_destroy_id(endpoints->id);
		remove_endpoint(&endpoints);
	}
	pthread_mutex_unlock(&lock);
}

/* libibcm cannot find a path, so rdma_cm does, through an id that blocks. */
static int find_path(struct arguments *arguments, struct ibv_sa_path_rec *path)
{
	struct sockaddr_storage address;
	struct rdma_cm_id *id;
	int err = -ETIMEDOUT;

	if (address_parse(arguments, &address))
		return -EINVAL;
	if (rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP))
		return last_error();
	for (int spent = 0; err == -ETIMEDOUT && spent < RESOLVE_MILLISECONDS;
	     spent += RESOLVE_SLICE_MILLISECONDS)
		err = rdma_resolve_addr(id, NULL, (struct sockaddr *)&address,
					RESOLVE_SLICE_MILLISECONDS)
			      ? last_error()
			      : 0;
	if (!err)
		err = rdma_resolve_route(id, RESOLVE_MILLISECONDS) ? last_error() : 0;
	if (!err)
		*path = *id->route.path_rec;
	rdma_destroy_id(id);
	return err;
}

static int call_locked(struct request *request, enum call_subject subject,
		       const struct ibv_sa_path_rec *path)
{
	int64_t number = argument_number(&request->arguments, "id");
	struct cm_endpoint **link = &endpoints;
	struct ib_cm_id *id;
	int err;

	if (!device)
		return -ENODEV;
	if (!argument_is_given(&request->arguments, "id"))
		return -EBADF;
	while (*link && (*link)->number != number)
		link = &(*link)->next;
	if (call_creates_id(subject)) {
		if (*link || number < 0 || number >= AGENT_FIRST_CHILD_ID)
			return -EBADF;
		if (ib_cm_create_id(device, &id, NULL))
			return last_error();
		add(number, id)->path = *path;
		link = &endpoints;
	}
	if (!*link)
		return -EBADF;
	err = libibcm_call_on(*link, request);
	if (!(*link)->id)
		remove_endpoint(link);
	return err;
}

int libibcm_run(struct request *request)
{
	struct ibv_sa_path_rec path = { .mtu = 0 };
	enum call_subject subject;
	int err = libibcm_find_subject(line_command(request->arguments.line), &subject);

	if (!err && subject == CALL_NEW_CONNECTION)
		err = find_path(&request->arguments, &path);
	if (err)
		return err;
	pthread_mutex_lock(&lock);
	err = call_locked(request, subject, &path);
	pthread_mutex_unlock(&lock);
	return err;
}

static void report(const struct ib_cm_event *event)
{
	const struct cm_endpoint *endpoint = event->cm_id->context;
	struct ib_cm_attr_param attributes = { 0 };
	struct answer pairs = { .len = 0 };

	if (event->event == IB_CM_REQ_RECEIVED || event->event == IB_CM_SIDR_REQ_RECEIVED) {
		ib_cm_attr_id(event->cm_id, &attributes);
		answer_add(&pairs, " listener=%" PRId64 " remote_id=%u", endpoint->number,
			   be32toh(attributes.remote_id));
		endpoint = add(next_request++, event->cm_id);
	}
	libibcm_describe_event(event, &pairs);
	say("event id=%" PRId64 " type=%s%s", endpoint->number, agent_ibcm_event_name(event->event),
	    pairs.chars);
}

void libibcm_report_events(void)
{
	struct ib_cm_event *event;

	pthread_mutex_lock(&lock);
	while (!ib_cm_get_event(device, &event)) {
		/* The original library has no id for a request that has not been answered yet. */
		if (!event->cm_id)
			continue;
		report(event);
		ib_cm_ack_event(event);
	}
	pthread_mutex_unlock(&lock);
}
#else
int libibcm_open(struct ibv_context *verbs)
{
	return -EOPNOTSUPP;
}

int libibcm_run(struct request *request)
{
	return -EOPNOTSUPP;
}

void libibcm_destroy_all(void)
{
}

void libibcm_report_events(void)
{
}
#endif
