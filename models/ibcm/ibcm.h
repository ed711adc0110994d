/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The reference InfiniBand CM: it runs the table in table.c for any number of connections. */

#include "ibcm/conn.h"
#include "ibcm/table.h"

#define IBCM_MAX_IDS 8192

struct ibcm_id {
	struct ibcm_id *next;
	struct ibcm *cm;
	enum ibcm_state state;
	struct ibcm_conn conn; /* the consumer sets its own side before it connects or accepts */
	void *owner;	       /* null once destroyed; a new request starts with its listener's */
	nsec_t timer;
	unsigned int retries_left;
	struct wire_msg last_sent;
};

struct ibcm {
	uint64_t guid;
	uint32_t next_comm_id;
	const nsec_t *now;
	void (*send)(void *link, const struct ip_addr *to, const struct wire_msg *mad);
	void *link;
	/* Runs after the state has changed, and may make calls. @cause is null for a timer or call.
	 */
	void (*on_event)(struct ibcm_id *id, enum ibcm_event event, const struct wire_msg *cause);
	struct ibcm_id *ids;
	size_t id_count;
};

/* What a call adds to the message that it sends. */
struct ibcm_extras {
	const void *private_data;
	size_t private_len;
	enum ibcm_reason reason; /* 0 for a consumer's reject */
};

struct ibcm_id *ibcm_create_id(struct ibcm *cm, void *owner);

/* Returns 0, -EINVAL unless the id is idle, or -EADDRINUSE. */
int ibcm_listen(struct ibcm_id *id, uint64_t service_id);

/*
 * Makes one of the IBCM_DO_ calls; @extras may be null. Returns 0, -EINVAL if the state does not
 * allow it, or -EMSGSIZE for too much private data.
 */
int ibcm_call(struct ibcm_id *id, enum ibcm_input call, const struct ibcm_extras *extras);

/* Ends whatever the id is doing. It raises no more events, and lives on until it is idle. */
void ibcm_destroy_id(struct ibcm_id *id);

void ibcm_input(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *mad);

/* Whether the MAD is for one of this CM's connections or listeners. */
bool ibcm_is_addressed(const struct ibcm *cm, const struct wire_msg *mad);

nsec_t ibcm_deadline(const struct ibcm *cm);
void ibcm_tick(struct ibcm *cm);
void ibcm_free(struct ibcm *cm);

/* Between machine.c and input.c: runs one transition. Returns as ibcm_call() does. */
int ibcm_step(struct ibcm_id *id, enum ibcm_input input, const struct wire_msg *cause,
	      const struct ibcm_extras *extras);
