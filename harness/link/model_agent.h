/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The agent protocol, spoken for the reference rdma_cm. */

#include "agent/line.h"
#include "rdmacm/rdmacm.h"

struct model_agent {
	struct rdmacm cm;
	struct text output;
	struct model_binding *bindings;
	size_t binding_count;
	int64_t next_child;
};

void model_agent_call(struct model_agent *agent, const char *chars);

/* Adds the events that are waiting to the output. */
void model_agent_report(struct model_agent *agent);
void model_agent_free(struct model_agent *agent);
