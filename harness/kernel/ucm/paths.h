/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Path records from user space, completed with what ib_cm needs to send on them. */

#include "ucm.h"

struct ucm_path {
	struct sa_path_rec record;
	const struct ib_gid_attr *source; /* a reference, or null */
};

/* Release @path whether this fails or not. */
int ucm_path_read(struct ucm_path *path, struct ib_device *device, u64 address);
void ucm_path_release(struct ucm_path *path);
