// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/icmp.h"

#define HEADER_SIZE 8
#define LEAST_QUOTED 8
#define ANY_CODE (-1)

/* The first row that fits applies. */
static const struct {
	uint8_t protocol, type;
	int code;
	const char *name;
} names[] = {
	{ NET_ICMP, 3, 0, "network unreachable" },
	{ NET_ICMP, 3, 1, "host unreachable" },
	{ NET_ICMP, 3, 2, "protocol unreachable" },
	{ NET_ICMP, 3, 3, "port unreachable" },
	{ NET_ICMP, 3, 4, "fragmentation needed" },
	{ NET_ICMP, 3, 9, "network administratively prohibited" },
	{ NET_ICMP, 3, 10, "host administratively prohibited" },
	{ NET_ICMP, 3, 13, "administratively prohibited" },
	{ NET_ICMP, 3, ANY_CODE, "destination unreachable" },
	{ NET_ICMP, 11, ANY_CODE, "time exceeded" },
	{ NET_ICMP, 12, ANY_CODE, "parameter problem" },
	{ NET_ICMPV6, 1, 0, "no route to destination" },
	{ NET_ICMPV6, 1, 1, "administratively prohibited" },
	{ NET_ICMPV6, 1, 3, "address unreachable" },
	{ NET_ICMPV6, 1, 4, "port unreachable" },
	{ NET_ICMPV6, 1, 5, "source address failed policy" },
	{ NET_ICMPV6, 1, 6, "reject route" },
	{ NET_ICMPV6, 1, ANY_CODE, "destination unreachable" },
	{ NET_ICMPV6, 2, ANY_CODE, "packet too big" },
	{ NET_ICMPV6, 3, ANY_CODE, "time exceeded" },
	{ NET_ICMPV6, 4, ANY_CODE, "parameter problem" },
};

bool icmp_error_parse(struct icmp_error *error, struct net_packet *quoted,
		      const struct net_packet *packet)
{
	size_t missing;

	if (packet->payload_len < HEADER_SIZE ||
	    net_packet_parse_captured(quoted, packet->payload + HEADER_SIZE,
				      packet->payload_len - HEADER_SIZE, &missing) ||
	    quoted->payload_len < LEAST_QUOTED)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].protocol != packet->protocol || names[i].type != packet->payload[0] ||
		    (names[i].code != ANY_CODE && names[i].code != packet->payload[1]))
			continue;
		*error =
			(struct icmp_error){ names[i].name, packet->source,
					     ip_addr_equal(&packet->source, &quoted->destination) };
		return true;
	}
	return false;
}

void icmp_error_describe(const struct icmp_error *error, struct diagnosis *diagnosis)
{
	if (!error->name)
		return;
	diagnosis_add(diagnosis, "; ");
	diagnosis_add_address(diagnosis, &error->sender, false,
			      error->from_target ? "the destination" : "another host or router");
	diagnosis_add(diagnosis,
		      ip_addr_is_v4(&error->sender) ? " sent ICMP \"" : " sent ICMPv6 \"");
	diagnosis_add(diagnosis, error->name);
	diagnosis_add(diagnosis, "\"");
}
