/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The libibcm calls of calls.def, and the pairs of its events. */

#include <infiniband/cm.h>

#include "request.h"

/* One id. It has no QP: a made-up number stands for one. */
struct cm_endpoint {
	struct cm_endpoint *next;
	int64_t number;
	struct ib_cm_id *id;	     /* null once a call has destroyed it */
	struct ibv_sa_path_rec path; /* that it connected over */
};

/* Returns 0, or -EOPNOTSUPP if the command is none of these calls. */
int libibcm_find_subject(const char *command, enum call_subject *subject);
/* The command must be one of them. Returns 0 or a negative errno. */
int libibcm_call_on(struct cm_endpoint *endpoint, struct request *request);
/* Adds an event's own pairs. */
void libibcm_describe_event(const struct ib_cm_event *event, struct answer *answer);
