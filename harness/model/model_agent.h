/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The agent protocol, spoken for the reference. */

#include "agent/line.h"
#include "rdmacm/rdmacm.h"

struct model_binding {
	int64_t number;
	void *id; /* of the agent's level */
};

struct model_agent {
	struct rdmacm cm;
	bool libibcm; /* it drives cm.ib, and the layer above is idle */
	struct text output;
	struct model_binding *bindings;
	size_t binding_count;
	int64_t next_child;
};

void model_agent_call(struct model_agent *agent, const char *chars);

/* Adds the events that are waiting to the output. */
void model_agent_report(struct model_agent *agent);
void model_agent_free(struct model_agent *agent);

/* model_libibcm.c */
void model_libibcm_start(struct model_agent *agent);
int model_libibcm_call(struct model_agent *agent, const struct line *line, struct text *answer);

/* For both levels. An unknown number gives null, and an unknown id -1. */
struct model_binding *model_agent_find(const struct model_agent *agent, int64_t number);
int64_t model_agent_number(const struct model_agent *agent, const void *id);
void model_agent_bind(struct model_agent *agent, int64_t number, void *id);
void model_agent_destroy(struct model_agent *agent, struct model_binding *binding);
