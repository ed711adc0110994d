/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A host's addresses, and which of them to use towards a peer. */

#include "net/frame.h"

#define NET_VLAN_ID 100

struct net_identity {
	struct net_mac mac;
	struct ip_addr v4, v6;
	struct ip_addr vlan_v4;	   /* in a /24 whose frames carry NET_VLAN_ID; may be unset */
	struct ip_addr second_v4;  /* in a /24 for a second interface; may be unset */
	struct ip_addr link_local; /* may be unset */
};

bool net_is_on_vlan(const struct net_identity *identity, const struct ip_addr *addr);

/* The address of @identity that is of the same family as @peer, and on the same network. */
const struct ip_addr *net_address_facing(const struct net_identity *identity,
					 const struct ip_addr *peer);

bool net_identity_has(const struct net_identity *identity, const struct ip_addr *addr);
