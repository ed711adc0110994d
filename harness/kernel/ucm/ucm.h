/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* /dev/infiniband/ucmN on top of today's ib_cm. */

#include <linux/cdev.h>
#include <linux/fs.h>
#include <linux/xarray.h>
#include <rdma/ib_cm.h>

#include "ucm_abi.h"

/* For each open file. */
#define UCM_MAX_IDS 65536
#define UCM_MAX_EVENTS 65536

struct ucm_device {
	struct device node;
	struct cdev cdev;
	/* Held for reading through each command, and for writing to change the two below. */
	struct rw_semaphore presence;
	struct ib_device *ib; /* null once it has been removed */
	struct list_head files;
};

struct ucm_file {
	struct ucm_device *device;
	struct list_head link;
	struct mutex commands; /* over `ids`; event handlers never take it */
	struct xarray ids;
	spinlock_t queue_lock;
	struct list_head queue;
	size_t queued;
	wait_queue_head_t readable;
};

/* A request's id gets its handle only when its event is read. */
struct ucm_id {
	struct ucm_file *file;
	struct ib_cm_id *cm;
	u64 cookie;
	u32 handle, events_read;
	bool req_failed;
};
