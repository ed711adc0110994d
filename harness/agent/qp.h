/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* An id's QP: its buffers, its attributes and the Sends that pass through it. */

#include "endpoint.h"
#include "output.h"

/* Gives -EINVAL for an id that has one. */
int qp_create(struct endpoint *endpoint, bool with_srq);
void qp_destroy(struct endpoint *endpoint);
command_handler call_destroy_qp;
/* For the event of a join. */
void qp_note_group(struct endpoint *endpoint, const struct ibv_ah_attr *group);
void qp_report_completions(struct endpoint *endpoint);
/* Both give -EINVAL for an id that has no QP. */
int qp_post_send(struct endpoint *endpoint, const uint8_t *payload, size_t len);
int qp_query(const struct endpoint *endpoint, struct answer *answer);
