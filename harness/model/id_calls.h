/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The calls that create an id and prepare it, made on the reference. */

#include <errno.h>

#include "model/ids.h"

/* As the agent answers where librdmacm would crash. */
#define MODEL_NO_DEVICE (-ENODEV)

/* Returns 0, or -EINVAL if the address is absent or malformed. */
int model_read_address(struct arguments *arguments, const char *address_key, const char *port_key,
		       struct ip_endpoint *address);

model_handler call_create_id, call_create_ep, call_create_passive_ep, call_bind_addr,
	call_bind_unprivileged, call_resolve_addr, call_resolve_route, call_resolve_addrinfo,
	call_rdma_listen, call_get_request, call_set_option, call_set_local_ece,
	call_join_multicast, call_leave_multicast, call_migrate_id, call_write_cm_event;
