/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The errors of ICMP and ICMPv6 that say why a packet did not arrive.
 * Between the library's own files.
 */

#include "net/frame.h"
#include "observer/diagnosis.h"

struct icmp_error {
	const char *name; /* null if there was none */
	struct ip_addr sender;
	bool from_target; /* and not from a router */
};

/* Returns false unless @packet is such an error, and quotes at least 8 bytes behind IP. */
bool icmp_error_parse(struct icmp_error *error, struct net_packet *quoted,
		      const struct net_packet *packet);

/* Adds nothing if there was none. */
void icmp_error_describe(const struct icmp_error *error, struct diagnosis *diagnosis);
