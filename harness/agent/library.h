/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What librdmacm has only in some versions, and what it keeps to itself. */

#include <rdma/rdma_cma.h>

/* Older headers lack these. */
#define OPTION_ID_ACK_TIMEOUT 3
#define EVENT_USER 18
#define EVENT_INTERNAL 19

/* Null if this version lacks the function. */
void *library_find(const char *name);

/* The number by which the kernel knows the id. */
uint32_t library_handle_of(struct rdma_cm_id *id);

/* Frees an id that the kernel no longer has. */
int library_forget_id(struct rdma_cm_id *id);
