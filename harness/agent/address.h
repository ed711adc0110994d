/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The addresses that calls name and give. */

#include <sys/socket.h>

#include "call.h"
#include "output.h"

#define RESOLVE_MILLISECONDS 5000
#define RESOLVE_SLICE_MILLISECONDS 100

#define ADDRESS_FAMILY_IB 27

/* The kernel's struct sockaddr_ib. */
struct gid_address {
	uint16_t family, pkey;
	uint32_t flow;
	uint8_t gid[16];
	uint64_t service_id, service_mask, scope;
};

/* Reads the keys "address" and "port". Returns 0 or -EINVAL. */
int address_parse(struct arguments *arguments, struct sockaddr_storage *storage);
int address_parse_keys(struct arguments *arguments, const char *address_key, const char *port_key,
		       struct sockaddr_storage *storage);
/* Turns an IP address and its port into a GID and a service id of this port space. */
void address_make_gid(struct sockaddr_storage *storage, unsigned int space);
size_t address_size(const struct sockaddr_storage *storage);

/* Adds the keys PREFIXaddress and PREFIXport, if the address is of a known family. */
void address_report(struct answer *answer, const char *prefix, const void *socket_address);
void address_report_gid(struct answer *answer, const char *key, const void *gid);
