/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What rdma_cm needs of each protocol. Private to rdmacm/. */

#include "rdmacm/rdmacm.h"

typedef int rdmacm_action(struct rdmacm_id *id, const struct rdmacm_params *params);

struct rdmacm_transport {
	void (*init)(struct rdmacm *cm);
	/* A null entry is a call that is the same on both, or that the protocol does not have. */
	rdmacm_action *calls[RDMACM_CALL_COUNT];
	void (*destroy)(struct rdmacm_id *id);
	nsec_t (*deadline)(const struct rdmacm *cm);
	void (*tick)(struct rdmacm *cm);
};
