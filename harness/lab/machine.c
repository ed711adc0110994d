// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/machine.h"

void machine_add_addresses(const struct machine *machine, struct text *arguments)
{
	const struct net_identity *identity = &machine->identity;

	for (size_t i = 0; i < NET_MAC_SIZE; i++)
		text_add(arguments, "%s%02x", i ? ":" : " mac=", identity->mac.bytes[i]);
	text_add(arguments, " ipv4=");
	ip_addr_print(arguments, &identity->v4);
	text_add(arguments, " ipv6=");
	ip_addr_print(arguments, &identity->v6);
	text_add(arguments, " vlan=%d vlan_ipv4=", NET_VLAN_ID);
	ip_addr_print(arguments, &identity->vlan_v4);
	text_add(arguments, " second_ipv4=");
	ip_addr_print(arguments, &identity->second_v4);
}
