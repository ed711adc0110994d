/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* IP addresses, held as RoCE holds them in a GID: IPv4 is mapped into IPv6. */

#include <string.h>

#include "base/text.h"

struct ip_addr {
	uint8_t bytes[16];
};

struct ip_endpoint {
	struct ip_addr addr;
	uint16_t port;
};

struct ip_addr ip_addr_from_v4(const uint8_t bytes[4]);
bool ip_addr_is_v4(const struct ip_addr *addr);

/* True for 0.0.0.0 and for ::. */
bool ip_addr_is_any(const struct ip_addr *addr);

bool ip_addr_is_loopback(const struct ip_addr *addr);
bool ip_addr_is_link_local(const struct ip_addr *addr);

/* False for the two wildcards, and for multicast and the limited broadcast. */
bool ip_addr_is_one_host(const struct ip_addr *addr);

/* Returns 0, or -EINVAL if @word is neither an IPv4 nor an IPv6 address. */
int ip_addr_parse(struct ip_addr *addr, const char *word);

/* The same for ADDRESS:PORT, with an IPv6 address in brackets. */
int ip_endpoint_parse(struct ip_endpoint *endpoint, const char *word);
void ip_addr_print(struct text *out, const struct ip_addr *addr);

static inline bool ip_addr_equal(const struct ip_addr *a, const struct ip_addr *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

static inline bool ip_endpoint_equal(const struct ip_endpoint *a, const struct ip_endpoint *b)
{
	return a->port == b->port && ip_addr_equal(&a->addr, &b->addr);
}

/* Whether a listener bound to @bound, perhaps a wildcard, takes a request sent to @wanted. */
bool ip_endpoint_covers(const struct ip_endpoint *bound, const struct ip_endpoint *wanted);
