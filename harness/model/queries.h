/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The calls that only read an id of the reference. */

#include "model/ids.h"

model_handler call_query_addr, call_query_addrinfo, call_init_qp_attr, call_get_remote_ece;
