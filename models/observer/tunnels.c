// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/tunnels.h"

#define PROTOCOL_GRE 47
#define GRE_CHECKSUM 0x8000
#define GRE_KEY 0x2000
#define GRE_SEQUENCE 0x1000
#define GRE_ROUTING_AND_VERSION 0x4007
#define ETHERTYPE_ERSPAN_2 0x88be
#define ETHERTYPE_ERSPAN_3 0x22eb
#define ERSPAN_3_ETHERNET 0
#define ERSPAN_3_IP 2
#define VXLAN_PORT 4789
#define VXLAN_LINUX_PORT 8472
#define VXLAN_HAS_VNI 0x08
#define GENEVE_PORT 6081

static uint16_t open_erspan_3(struct span *rest)
{
	const uint8_t *header = span_skip(rest, 12);
	unsigned int type = header ? header[10] >> 2 & 31 : 0;

	/* The last bit announces a header of the platform's own. */
	if (!header || (header[11] & 1 && !span_skip(rest, 8)))
		return 0;
	return type == ERSPAN_3_ETHERNET ? TUNNEL_ETHERNET
	       : type == ERSPAN_3_IP	 ? NET_ETHERTYPE_IPV4
					 : 0;
}

static uint16_t open_gre(struct span *rest)
{
	const uint8_t *header = span_skip(rest, 4);
	uint16_t flags = header ? load_be(header, 2) : 0, type;
	size_t words = !!(flags & GRE_CHECKSUM) + !!(flags & GRE_KEY) + !!(flags & GRE_SEQUENCE);

	if (!header || flags & GRE_ROUTING_AND_VERSION || !span_skip(rest, 4 * words))
		return 0;
	type = load_be(header + 2, 2);
	/* Type I has the same EtherType, but neither a sequence number nor a header. */
	if (type == ETHERTYPE_ERSPAN_2)
		return span_skip(rest, flags & GRE_SEQUENCE ? 8 : 0) ? TUNNEL_ETHERNET : 0;
	return type == ETHERTYPE_ERSPAN_3 ? open_erspan_3(rest) : type;
}

static uint16_t open_udp(struct span *rest)
{
	const uint8_t *udp = span_skip(rest, NET_UDP_SIZE), *header = span_skip(rest, 8);
	uint16_t port = udp && header ? load_be(udp + 2, 2) : 0;

	if (port == VXLAN_PORT || port == VXLAN_LINUX_PORT)
		return header[0] & VXLAN_HAS_VNI ? TUNNEL_ETHERNET : 0;
	/* The first byte has the version, which is 0, and the length of the options. */
	if (port == GENEVE_PORT && header[0] < 64 && span_skip(rest, (size_t)4 * header[0]))
		return load_be(header + 2, 2);
	return 0;
}

uint16_t tunnel_open(const struct net_packet *packet, struct span *inner)
{
	*inner = (struct span){ packet->payload, packet->payload_len };
	if (packet->protocol == PROTOCOL_GRE)
		return open_gre(inner);
	return packet->protocol == NET_UDP ? open_udp(inner) : 0;
}
