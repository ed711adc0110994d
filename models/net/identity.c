// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/identity.h"

bool net_is_on_vlan(const struct net_identity *identity, const struct ip_addr *addr)
{
	return ip_addr_is_v4(&identity->vlan_v4) &&
	       !memcmp(addr->bytes, identity->vlan_v4.bytes, sizeof(addr->bytes) - 1);
}

const struct ip_addr *net_address_facing(const struct net_identity *identity,
					 const struct ip_addr *peer)
{
	if (net_is_on_vlan(identity, peer))
		return &identity->vlan_v4;
	return ip_addr_is_v4(peer) ? &identity->v4 : &identity->v6;
}

bool net_identity_has(const struct net_identity *identity, const struct ip_addr *addr)
{
	return !ip_addr_is_any(addr) && ip_addr_equal(addr, net_address_facing(identity, addr));
}
