/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Which addresses and ports an id may have. Private to rdmacm/. */

#include "rdmacm/id.h"

int rdmacm_bind(struct rdmacm_id *id, const struct rdmacm_params *params);
void rdmacm_unbind(struct rdmacm_id *id);
/* Returns -EADDRINUSE if the id would have to share its port. */
int rdmacm_check_port(const struct rdmacm_id *id, bool may_share);

/* The device that has this address of the host's. */
enum rdmacm_device rdmacm_device_with(const struct rdmacm *cm, const struct ip_addr *addr);
/* Whether a listener takes the requests for @wanted. */
bool rdmacm_covers(const struct rdmacm_id *listener, const struct ip_endpoint *wanted);
/* For a listener whose events wait, and which may have no more of them. */
bool rdmacm_backlog_is_full(const struct rdmacm_id *listener);
