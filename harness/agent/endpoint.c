// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "endpoint.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "qp.h"
#include "request.h"

struct rdma_event_channel *event_channel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct endpoint *endpoints;
static int64_t next_child = AGENT_FIRST_CHILD_ID;

static struct endpoint *find_locked(int64_t number)
{
	struct endpoint *endpoint = endpoints;

	while (endpoint && (endpoint->number != number || endpoint->dying))
		endpoint = endpoint->next;
	return endpoint;
}

static struct endpoint *add_locked(int64_t number, struct rdma_cm_id *id)
{
	struct endpoint *endpoint = calloc(1, sizeof(*endpoint));

	if (!endpoint)
		abort();
	*endpoint = (struct endpoint){ .next = endpoints, .number = number, .id = id };
	id->context = endpoints = endpoint;
	return endpoint;
}

int endpoint_create(int64_t number, struct endpoint **created)
{
	struct rdma_cm_id *id;
	int err = 0;

	pthread_mutex_lock(&lock);
	if (number < 0 || number >= AGENT_FIRST_CHILD_ID || find_locked(number)) {
		err = -EBADF;
	} else if (rdma_create_id(event_channel, &id, NULL, RDMA_PS_TCP)) {
		err = last_error();
	} else {
		*created = add_locked(number, id);
		(*created)->calls = 1;
	}
	pthread_mutex_unlock(&lock);
	return err;
}

int64_t endpoint_adopt(struct rdma_cm_id *request)
{
	int64_t number;

	pthread_mutex_lock(&lock);
	number = add_locked(next_child++, request)->number;
	pthread_mutex_unlock(&lock);
	return number;
}

struct endpoint *endpoint_hold(int64_t number)
{
	struct endpoint *endpoint;

	pthread_mutex_lock(&lock);
	endpoint = find_locked(number);
	if (endpoint)
		endpoint->calls++;
	pthread_mutex_unlock(&lock);
	return endpoint;
}

void endpoint_release(struct endpoint *endpoint)
{
	pthread_mutex_lock(&lock);
	endpoint->calls--;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
}

/* Drops the lock while the kernel works, which may be for ever. */
static int destroy_locked(struct endpoint *endpoint)
{
	struct endpoint **link = &endpoints;
	int err;

	endpoint->dying = true;
	while (endpoint->calls)
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
	qp_destroy(endpoint);
	err = rdma_destroy_id(endpoint->id) ? last_error() : 0;
	pthread_mutex_lock(&lock);

	while (*link != endpoint)
		link = &(*link)->next;
	*link = endpoint->next;
	free(endpoint);
	pthread_cond_broadcast(&changed);
	return err;
}

int endpoint_destroy(int64_t number)
{
	struct endpoint *endpoint;
	int err;

	pthread_mutex_lock(&lock);
	endpoint = find_locked(number);
	err = endpoint ? destroy_locked(endpoint) : -EBADF;
	pthread_mutex_unlock(&lock);
	return err;
}

void endpoint_destroy_all(void)
{
	pthread_mutex_lock(&lock);
	while (endpoints) {
		if (endpoints->dying)
			pthread_cond_wait(&changed, &lock);
		else
			destroy_locked(endpoints);
	}
	pthread_mutex_unlock(&lock);
}

void endpoint_await_all_gone(void)
{
	pthread_mutex_lock(&lock);
	while (endpoints)
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
}

void endpoint_expect_resolution(struct endpoint *endpoint)
{
	pthread_mutex_lock(&lock);
	endpoint->resolving = true;
	pthread_mutex_unlock(&lock);
}

bool endpoint_resolve(struct endpoint *endpoint, int status)
{
	bool expected;

	pthread_mutex_lock(&lock);
	expected = endpoint->resolving;
	if (expected) {
		endpoint->resolving = false;
		endpoint->resolution = status;
		pthread_cond_broadcast(&changed);
	}
	pthread_mutex_unlock(&lock);
	return expected;
}

int endpoint_await_resolution(struct endpoint *endpoint)
{
	pthread_mutex_lock(&lock);
	while (endpoint->resolving)
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
	return endpoint->resolution;
}
