/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The calls that create an id and prepare it, one function of librdmacm at a time. */

#include "request.h"

command_handler call_create_id, call_create_ep, call_create_passive_ep, call_bind_addr,
	call_bind_unprivileged, call_resolve_addr, call_resolve_route, call_resolve_addrinfo,
	call_rdma_listen, call_get_request, call_set_option, call_set_local_ece,
	call_join_multicast, call_leave_multicast, call_migrate_id, call_write_cm_event, call_exit;
