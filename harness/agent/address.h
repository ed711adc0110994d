/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The address that a call names. */

#include <sys/socket.h>

#include "call.h"

#define RESOLVE_MILLISECONDS 5000
#define RESOLVE_SLICE_MILLISECONDS 100

/* Reads the keys "address" and "port". Returns 0 or -EINVAL. */
int address_parse(struct arguments *arguments, struct sockaddr_storage *storage);
