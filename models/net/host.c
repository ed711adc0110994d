// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/host.h"

#include "base/minmax.h"
#include "net/groups.h"
#include "net/neighbour.h"
#include "net/tcp.h"
#include "wire/roce.h"

#define ROCE_SOURCE_PORT 0xc000
#define BTH_SIZE 12
#define RC_SEND_ONLY 4
#define ACK_REQUEST 0x80

void net_host_introduce(struct net_host *host, const struct net_identity *peer)
{
	if (!load_be(peer->mac.bytes, NET_MAC_SIZE))
		return;
	neighbour_learn(host, &peer->v4, &peer->mac);
	neighbour_learn(host, &peer->v6, &peer->mac);
}

static void input_rc(struct net_host *host, const struct net_packet *packet)
{
	const size_t overhead = NET_UDP_SIZE + BTH_SIZE + ROCE_ICRC_SIZE;
	const uint8_t *bth = packet->payload + NET_UDP_SIZE;
	size_t pad;

	if (!host->receive_send || packet->payload_len < overhead || bth[0] != RC_SEND_ONLY)
		return;
	pad = bth[1] >> 4 & 3;
	if (packet->payload_len >= overhead + pad)
		host->receive_send(host->mad_owner, load_be(bth + 5, 3), load_be(bth + 9, 3),
				   bth + BTH_SIZE, packet->payload_len - overhead - pad);
}

static void input_udp(struct net_host *host, const struct net_packet *packet)
{
	struct wire_msg mad;

	if (!host->receive_mad || packet->payload_len < NET_UDP_SIZE ||
	    load_be(packet->payload + 2, 2) != ROCE_UDP_PORT)
		return;
	if (!roce_decode(&mad, packet->whole, packet->whole_len))
		host->receive_mad(host->mad_owner, &packet->source, &mad);
	else
		input_rc(host, packet);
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
	if (packet.protocol == NET_IGMP || packet.protocol == NET_HOP_BY_HOP)
		groups_input(host, &packet);
	if (!ip_addr_equal(&packet.destination, net_address_facing(&host->self, &packet.source)) ||
	    (host->only_peer && !net_identity_has(host->only_peer, &packet.source)))
		return;
	if (packet.protocol == NET_UDP || packet.protocol == NET_TCP)
		host->last_tos = packet.tos;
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

/* @udp has room for its header. RoCE leaves the UDP checksum zero, on IPv6 too. */
static void build_roce(struct net_frame *frame, const struct ip_endpoint *from,
		       const struct ip_addr *to, uint8_t *udp, size_t roce_len)
{
	struct net_packet packet = { from->addr, *to, NET_UDP, udp, NET_UDP_SIZE + roce_len };

	store_be(udp, 2, from->port);
	store_be(udp + 2, 2, ROCE_UDP_PORT);
	store_be(udp + 4, 2, packet.payload_len);
	net_packet_build(frame, &packet);
}

void net_mad_frame(struct net_frame *frame, const struct ip_endpoint *from,
		   const struct ip_addr *to, const struct wire_msg *mad)
{
	uint8_t udp[NET_UDP_SIZE + ROCE_MAX_PAYLOAD] = { 0 };

	build_roce(frame, from, to, udp, roce_encode(mad, udp + NET_UDP_SIZE));
	roce_seal(mad, frame->bytes + NET_ETHERNET_SIZE, frame->len - NET_ETHERNET_SIZE);
}

void net_host_send_rc(struct net_host *host, const struct ip_addr *to, uint32_t qpn, uint32_t psn,
		      const uint8_t *bytes, size_t len)
{
	struct ip_endpoint from = { *net_address_facing(&host->self, to), ROCE_SOURCE_PORT };
	uint8_t udp[NET_UDP_SIZE + ROCE_MAX_PAYLOAD] = { 0 }, *bth = udp + NET_UDP_SIZE;
	size_t pad = -(len = MIN(len, WIRE_MAX_SIZE)) & 3;
	struct net_frame frame;

	bth[0] = RC_SEND_ONLY;
	bth[1] = pad << 4;
	store_be(bth + 2, 2, wire_field(F_BTH_PKEY)->initial);
	store_be(bth + 5, 3, qpn);
	store_be(bth + 8, 4, (uint32_t)ACK_REQUEST << 24 | (psn & 0xffffff));
	memcpy(bth + BTH_SIZE, bytes, len);
	build_roce(&frame, &from, to, udp, BTH_SIZE + len + pad + ROCE_ICRC_SIZE);
	store_le32(frame.bytes + frame.len - ROCE_ICRC_SIZE,
		   roce_icrc(frame.bytes + NET_ETHERNET_SIZE, frame.len - NET_ETHERNET_SIZE));
	neighbour_send(host, to, &frame);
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
