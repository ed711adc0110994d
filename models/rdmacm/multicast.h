/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* An id's multicast groups, on RoCE. Private to rdmacm/. */

#include "rdmacm/id.h"

int rdmacm_join(struct rdmacm_id *id, const struct rdmacm_params *params);
int rdmacm_leave(struct rdmacm_id *id, const struct rdmacm_params *params);
void rdmacm_leave_all(struct rdmacm_id *id);
