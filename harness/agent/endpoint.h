/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The table of rdma_cm ids, shared by the threads of all calls and the event thread. */

#include <rdma/rdma_cma.h>
#include <stdbool.h>

#include "line.h"

/* One id, with its QP. */
struct endpoint {
	struct endpoint *next;
	int64_t number; /* its name in the protocol */
	struct rdma_cm_id *id;
	int calls; /* in progress on it */
	bool dying;

	bool resolving; /* so the next event is for the connect call, not for the harness */
	int resolution;

	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_comp_channel *completions;
	struct ibv_mr *mr;
	uint8_t (*buffers)[LINE_MAX_DATA];
	unsigned int sends, flushed;
};

extern struct rdma_event_channel *event_channel;

/* Creating and holding count as a call in progress, until endpoint_release(). */
int endpoint_create(int64_t number, struct endpoint **created);
/* Takes in the id of a new request, and returns its number. */
int64_t endpoint_adopt(struct rdma_cm_id *request);
struct endpoint *endpoint_hold(int64_t number);
void endpoint_release(struct endpoint *endpoint);
/* Waits for the calls in progress. */
int endpoint_destroy(int64_t number);
void endpoint_destroy_all(void);
void endpoint_await_all_gone(void);

/* These hand the event that ends an address or route resolution to the call that waits for it. */
void endpoint_expect_resolution(struct endpoint *endpoint);
bool endpoint_resolve(struct endpoint *endpoint, int status);
int endpoint_await_resolution(struct endpoint *endpoint);
