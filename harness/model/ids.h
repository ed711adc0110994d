/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The state of the model's agent, and the numbers by which the protocol knows its ids. */

#include "agent/call.h"
#include "rdmacm/rdmacm.h"

struct model_binding {
	int64_t number;
	void *id; /* a struct rdmacm_id, or with libibcm a struct ibcm_id */
};

struct model_agent {
	struct rdmacm cm;
	enum wire_protocol protocol;
	bool libibcm; /* it drives cm.ib, and the layer above is idle */
	struct text output;
	struct model_binding *bindings;
	size_t binding_count;
	int64_t next_child;
};

/* One command of the harness, as in the real agent. */
struct model_request {
	struct model_agent *agent;
	struct arguments arguments;
	/* The id that the call is about, or null. */
	union {
		struct rdmacm_id *id;
		struct ibcm_id *ib_id; /* with libibcm */
		void *any_id;
	};
	struct text answer; /* the pairs to add to its "done" line */
};

/* A list of these ends with a null name. The function returns 0 or a negative errno. */
struct model_command {
	const char *name;
	enum call_subject subject;
	int (*run)(struct model_request *request);
};

/* An unknown number gives null, and an unknown id gives -1. */
void *model_id_find(const struct model_agent *agent, int64_t number);
int64_t model_id_number(const struct model_agent *agent, const void *id);
void *model_id_create(struct model_agent *agent, int64_t number);
/* Gives a number to the id of a new request. */
void model_id_adopt(struct model_agent *agent, void *id);
void model_id_destroy(struct model_agent *agent, void *id);
