/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A CM and its ids, their timers, and the running of transitions. */

#include "ibcm/conn.h"
#include "ibcm/path.h"
#include "ibcm/table.h"

#define IBCM_MAX_IDS 16384
struct ibcm_kept {
	enum wire_type type;
	uint8_t mad[WIRE_MAD_SIZE];
};

struct ibcm_id {
	struct ibcm_id *next;
	struct ibcm *cm;
	void *owner; /* null once destroyed; a new request starts with its listener's */
	enum ibcm_state state;
	struct ibcm_conn conn; /* drafts come from it, so a consumer may preset its own side */
	uint64_t service_mask;
	bool peer_to_peer;
	bool spent; /* it has sent a request, so the next needs a new communication id */
	struct ibcm_path primary, alternate, proposed;
	nsec_t timer;
	unsigned int retries_left;
	struct ibcm_kept request, answer;
};

struct ibcm {
	uint64_t guid;
	uint32_t next_comm_id;
	const nsec_t *now;
	void (*send)(void *link, const struct ip_addr *to, const struct wire_msg *mad);
	void *link;
	/*
	 * Runs after the state has changed, and may make calls. @cause is null for a timer or call.
	 */
	void (*on_event)(struct ibcm_id *id, enum ibcm_event event, const struct wire_msg *cause);
	struct ibcm_id *ids;
	size_t id_count;
};

struct ibcm_id *ibcm_create_id(struct ibcm *cm, void *owner);

/* Ends whatever the id is doing. It raises no more events, and lives on until it is idle. */
void ibcm_destroy_id(struct ibcm_id *id);

/* The message of @type that the id would send now. Its ids are set again when it is sent. */
void ibcm_draft(const struct ibcm_id *id, enum wire_type type, struct wire_msg *draft);

nsec_t ibcm_deadline(const struct ibcm *cm);
void ibcm_tick(struct ibcm *cm);
void ibcm_free(struct ibcm *cm);

/*
 * Between the library's own files. It runs one transition. @msg is the message that was
 * received, or the consumer's, or null.
 */
int ibcm_step(struct ibcm_id *id, enum ibcm_input input, const struct wire_msg *msg);
