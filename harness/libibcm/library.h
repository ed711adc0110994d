/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Between the library's files. */

#include <errno.h>
#include <infiniband/cm.h>
#include <pthread.h>
#include <rdma/ib_user_verbs.h>

#include "ucm_abi.h"

/* libibverbs exports these, but installs no header for them. */
void ibv_copy_qp_attr_from_kern(struct ibv_qp_attr *to, struct ib_uverbs_qp_attr *from);
void ibv_copy_path_rec_from_kern(struct ibv_sa_path_rec *to, struct ib_user_path_rec *from);
void ibv_copy_path_rec_to_kern(struct ib_user_path_rec *to, struct ibv_sa_path_rec *from);

struct ucm_device {
	struct ib_cm_device outer;
	int abi_version;
	pthread_mutex_t lock; /* over the ids' links and counts */
	pthread_cond_t changed;
	struct ucm_id *requests; /* whose cookie the kernel may not know yet */
};

struct ucm_id {
	struct ib_cm_id outer;
	struct ucm_id *next, **link;
	uint32_t acknowledged;
};

static inline struct ucm_device *ucm_device_of(const struct ib_cm_id *id)
{
	return (struct ucm_device *)id->device;
}

static inline uint64_t ucm_address(const void *pointer)
{
	return (uintptr_t)pointer;
}

static inline int ucm_fail(int error)
{
	errno = error;
	return -1;
}
