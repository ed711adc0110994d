/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Finding the way to a peer. Private to rdmacm/. */

#include "rdmacm/id.h"

int rdmacm_resolve_addr(struct rdmacm_id *id, const struct rdmacm_params *params);
int rdmacm_resolve_route(struct rdmacm_id *id, const struct rdmacm_params *params);
/* Does not wait for the neighbour, since the host holds frames until that has answered. */
int rdmacm_resolve_at_once(struct rdmacm_id *id, const struct rdmacm_params *params);
int rdmacm_set_path(struct rdmacm_id *id, const struct rdmacm_params *params);

/* InfiniBand's code for the largest MTU that fits the interface, or 0. */
unsigned int rdmacm_port_mtu(const struct rdmacm *cm);

nsec_t rdmacm_resolve_deadline(const struct rdmacm *cm);
void rdmacm_resolve_tick(struct rdmacm *cm);
