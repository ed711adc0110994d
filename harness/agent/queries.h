/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The calls that only read an id. */

#include "request.h"
#include "ucma_abi.h"

command_handler call_query_addr, call_query_addrinfo, call_init_qp_attr, call_get_remote_ece;

/* Gives the kernel's response to a query with the keys of query_addr. */
void queries_report_response(enum ucma_name name, const void *response, size_t len,
			     struct answer *answer);
