// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/identity.h"

static bool shares_24(const struct ip_addr *own, const struct ip_addr *addr)
{
	return ip_addr_is_v4(own) && !memcmp(addr->bytes, own->bytes, sizeof(addr->bytes) - 1);
}

bool net_is_on_vlan(const struct net_identity *identity, const struct ip_addr *addr)
{
	return shares_24(&identity->vlan_v4, addr);
}

const struct ip_addr *net_address_facing(const struct net_identity *identity,
					 const struct ip_addr *peer)
{
	if (net_is_on_vlan(identity, peer))
		return &identity->vlan_v4;
	if (shares_24(&identity->second_v4, peer))
		return &identity->second_v4;
	if (ip_addr_is_link_local(peer) && ip_addr_is_link_local(&identity->link_local))
		return &identity->link_local;
	return ip_addr_is_v4(peer) ? &identity->v4 : &identity->v6;
}

bool net_identity_has(const struct net_identity *identity, const struct ip_addr *addr)
{
	return !ip_addr_is_any(addr) && ip_addr_equal(addr, net_address_facing(identity, addr));
}
