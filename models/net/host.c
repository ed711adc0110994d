// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/host.h"

#include "base/minmax.h"
#include "net/neighbour.h"
#include "net/tcp.h"
#include "wire/roce.h"

#define ROCE_SOURCE_PORT 0xc000

void net_host_introduce(struct net_host *host, const struct net_identity *peer)
{
	if (!load_be(peer->mac.bytes, NET_MAC_SIZE))
		return;
	neighbour_learn(host, &peer->v4, &peer->mac);
	neighbour_learn(host, &peer->v6, &peer->mac);
}

static void input_udp(struct net_host *host, const struct net_packet *packet)
{
	struct wire_msg mad;

	if (!host->receive_mad || packet->payload_len < NET_UDP_SIZE ||
	    load_be(packet->payload + 2, 2) != ROCE_UDP_PORT)
		return;
	if (!roce_decode(&mad, packet->whole, packet->whole_len))
		host->receive_mad(host->mad_owner, &packet->source, &mad);
}

static void input(struct net_host *host, const uint8_t *frame, size_t len, bool tagged)
{
	struct net_packet packet;
	struct net_mac sender;

	if (len < NET_ETHERNET_SIZE)
		return;
	if (!(frame[0] & 1) && memcmp(frame, host->self.mac.bytes, NET_MAC_SIZE) != 0)
		return;
	memcpy(sender.bytes, frame + NET_MAC_SIZE, NET_MAC_SIZE);
	if (load_be(frame + 12, 2) == NET_ETHERTYPE_ARP)
		neighbour_input_arp(host, frame + NET_ETHERNET_SIZE, len - NET_ETHERNET_SIZE);
	if (net_packet_parse(&packet, frame, len) ||
	    tagged != net_is_on_vlan(&host->self, &packet.source))
		return;

	if (packet.protocol == NET_ICMPV6)
		neighbour_input_icmpv6(host, &sender, &packet);
	if (!ip_addr_equal(&packet.destination, net_address_facing(&host->self, &packet.source)) ||
	    (host->only_peer && !net_identity_has(host->only_peer, &packet.source)))
		return;
	if (packet.protocol == NET_UDP)
		input_udp(host, &packet);
	else if (packet.protocol == NET_TCP)
		tcp_input(host, &packet);
}

void net_host_input(struct net_host *host, const uint8_t *frame, size_t len)
{
	struct net_frame plain;

	if (net_frame_strip_tag(&plain, frame, len, NET_VLAN_ID))
		input(host, plain.bytes, plain.len, true);
	else
		input(host, frame, len, false);
}

void net_mad_frame(struct net_frame *frame, const struct ip_endpoint *from,
		   const struct ip_addr *to, const struct wire_msg *mad)
{
	uint8_t udp[NET_UDP_SIZE + ROCE_MAX_PAYLOAD] = { 0 };
	struct net_packet packet = {
		.source = from->addr,
		.destination = *to,
		.protocol = NET_UDP,
		.payload = udp,
		.payload_len = NET_UDP_SIZE + roce_encode(mad, udp + NET_UDP_SIZE),
	};

	/* RoCE leaves the UDP checksum zero, on IPv6 too. */
	store_be(udp, 2, from->port);
	store_be(udp + 2, 2, ROCE_UDP_PORT);
	store_be(udp + 4, 2, packet.payload_len);
	net_packet_build(frame, &packet);
	roce_seal(mad, frame->bytes + NET_ETHERNET_SIZE, frame->len - NET_ETHERNET_SIZE);
}

void net_host_send_mad(struct net_host *host, const struct ip_addr *to, const struct wire_msg *mad)
{
	struct ip_endpoint from = { *net_address_facing(&host->self, to), ROCE_SOURCE_PORT };
	struct net_frame frame;

	net_mad_frame(&frame, &from, to, mad);
	neighbour_send(host, to, &frame);
}

nsec_t net_host_deadline(const struct net_host *host)
{
	nsec_t neighbours = neighbour_deadline(host), tcp = tcp_deadline(host);

	return MIN(neighbours, tcp);
}

void net_host_tick(struct net_host *host)
{
	neighbour_tick(host);
	tcp_tick(host);
}

void net_host_free(struct net_host *host)
{
	neighbour_free(host);
	tcp_free(host);
}
