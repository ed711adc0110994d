/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What rdma_cm needs of each protocol. Private to rdmacm/. */

#include "rdmacm/rdmacm.h"

struct rdmacm_transport {
	void (*init)(struct rdmacm *cm);
	/* A null entry is a call that the protocol does not have. */
	int (*calls[RDMACM_CALL_COUNT])(struct rdmacm_id *id, const struct rdmacm_params *params);
	void (*destroy)(struct rdmacm_id *id);
	nsec_t (*deadline)(const struct rdmacm *cm);
	void (*tick)(struct rdmacm *cm);
};
