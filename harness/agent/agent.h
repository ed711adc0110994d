/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The agent: it makes rdma_cm calls on the device and reports what follows. See docs/agent.md. */

#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>

#include "line.h"

#define RECEIVE_BUFFERS 4
#define SEND_BUFFERS 4
#define RESOLVE_MILLISECONDS 5000
#define RESOLVE_SLICE_MILLISECONDS 100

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

/* The pairs that a call adds to its "done" line. */
struct answer {
	char chars[LINE_MAX_SIZE / 2];
	size_t len;
};

/* A verb's work. It runs in a thread of its own, and returns 0 or a negative errno. */
typedef int verb_handler(struct endpoint *endpoint, const struct line *line, struct answer *answer);

/* A provider may fail without setting errno, and that must not read as success. */
static inline int last_error(void)
{
	return errno > 0 ? -errno : -EIO;
}

/* output.c */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void answer_add(struct answer *answer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void to_hex(char hex[2 * LINE_MAX_DATA + 1], const void *bytes, size_t len);

/* endpoint.c. Creating and holding count as a call in progress, until endpoint_release(). */
extern struct rdma_event_channel *event_channel;
int endpoint_create(int64_t number, struct endpoint **created);
int64_t endpoint_adopt(struct rdma_cm_id *request);
struct endpoint *endpoint_hold(int64_t number);
void endpoint_release(struct endpoint *endpoint);
int endpoint_destroy(int64_t number);
void endpoint_destroy_all(void);
void endpoint_await_all_gone(void);
void endpoint_expect_resolution(struct endpoint *endpoint);
bool endpoint_resolve(struct endpoint *endpoint, int status);
int endpoint_await_resolution(struct endpoint *endpoint);

/* calls.c */
int parse_address(const struct line *line, struct sockaddr_storage *storage);
verb_handler call_listen, call_connect, call_accept, call_reject, call_establish, call_notify,
	call_disconnect;

/* qp.c */
int qp_create(struct endpoint *endpoint);
void qp_destroy(struct endpoint *endpoint);
void qp_report_completions(struct endpoint *endpoint);
verb_handler call_query, call_post_send;

/* libibcm.c. Opening says whether the device has ucm. */
bool libibcm_open(struct ibv_context *verbs);
verb_handler call_libibcm;
void libibcm_destroy_all(void);
void libibcm_report_events(void);

/* events.c */
int events_start(void);
int events_watch(struct endpoint *endpoint);
int events_watch_libibcm(int fd);
struct ibv_qp *events_take_qp(struct rdma_cm_id *id);
void events_drain(void);

/* device.c */
extern const char *device_name;
verb_handler call_describe, call_drops, call_replug, call_resources;

/* kernel_log.c */
void kernel_log_start(void);
void kernel_log_drain(void);

/* probes.c */
verb_handler call_trace;
void probes_drain(void);
void probes_stop(void);

/* health.c */
verb_handler call_baseline, call_health, call_build_id, call_section;

/* tasks.c */
void say_when_idle(const struct line *line);
verb_handler call_blocked;
