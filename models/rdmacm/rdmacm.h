/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The reference rdma_cm: one API over the InfiniBand CM and iw_cm, with a queue of events. */

#include "rdmacm/id.h"

/* Ids, GUID and ports come from @seed. */
void rdmacm_init(struct rdmacm *cm, struct net_host *host, enum wire_protocol protocol,
		 uint64_t seed);

/* Has the host give all its MADs to this CM, if that is an InfiniBand one. */
void rdmacm_take_mads(struct rdmacm *cm);

/* Returns 0, -EINVAL for a bad value or state, -EOPNOTSUPP, or the call's own error. */
int rdmacm_call(struct rdmacm_id *id, enum rdmacm_call call, const struct rdmacm_params *params);

/* Null if the id has no QP. */
const struct qp_attributes *rdmacm_qp(const struct rdmacm_id *id);

/* What a QP needs on its way to @state. Returns 0 or -EINVAL. */
int rdmacm_qp_attributes(const struct rdmacm_id *id, enum qp_state state,
			 struct ibcm_qp_attributes *attributes);

/* Also drops the id's queued events, and the requests that a listener has not handed over. */
void rdmacm_destroy_id(struct rdmacm_id *id);

/* Ends all that the device was doing, and tells each id that was bound to it. */
void rdmacm_remove_device(struct rdmacm *cm);
void rdmacm_remove_second_device(struct rdmacm *cm);

/* Tells each id of the second device that its interface has another MAC address. */
void rdmacm_fail_over(struct rdmacm *cm);

/* Takes the oldest event of the ids that do not hold theirs. Returns false if there is none. */
bool rdmacm_next_event(struct rdmacm *cm, struct rdmacm_event *event);
/* The same for one id. A request counts as its listener's. */
bool rdmacm_take_event(struct rdmacm_id *id, struct rdmacm_event *event);

/* RDMACM_CALL_COUNT if there is none. Only programs that use the library need this. */
enum rdmacm_call rdmacm_call_named(const char *name);

nsec_t rdmacm_deadline(const struct rdmacm *cm);
void rdmacm_tick(struct rdmacm *cm);
void rdmacm_free(struct rdmacm *cm);
