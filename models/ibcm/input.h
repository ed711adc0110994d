/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Receiving MADs: finding the id that each belongs to, and the input that it stands for. */

#include "ibcm/machine.h"

void ibcm_input(struct ibcm *cm, const struct ip_addr *from, const struct wire_msg *mad);

/* The id that listens for a REQ or SIDR_REQ, or null. */
struct ibcm_id *ibcm_listener_for(const struct ibcm *cm, const struct wire_msg *request);

/* Whether the MAD is for one of this CM's connections or listeners. */
bool ibcm_is_addressed(const struct ibcm *cm, const struct wire_msg *mad);
