// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/neighbour.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define SOLICIT_INTERVAL (250 * MSEC)
#define MAX_SOLICITS 20

#define ARP_SIZE 28
#define ARP_REQUEST 1
#define ARP_REPLY 2
#define ND_SIZE 24
#define ND_SOLICIT 135
#define ND_ADVERTISE 136
#define ND_SOLICITED_OVERRIDE 0x60
#define ND_OVERRIDE 0x20

static const struct net_mac broadcast = { { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff } };
static const uint8_t arp_for_ipv4[] = { 0, 1, 8, 0, NET_MAC_SIZE, 4 };

static void transmit(struct net_host *host, const struct net_mac *to, const struct ip_addr *addr,
		     struct net_frame *frame)
{
	if (net_is_on_vlan(&host->self, addr))
		net_frame_add_tag(frame, NET_VLAN_ID);
	memcpy(frame->bytes, to->bytes, NET_MAC_SIZE);
	memcpy(frame->bytes + NET_MAC_SIZE, host->self.mac.bytes, NET_MAC_SIZE);
	host->transmit(host->link, frame->bytes, frame->len);
}

static struct net_mac mac_of_group(const struct ip_addr *group)
{
	const uint8_t *end = group->bytes + 12;

	if (ip_addr_is_v4(group))
		return (struct net_mac){ { 0x01, 0, 0x5e, end[1] & 0x7f, end[2], end[3] } };
	return (struct net_mac){ { 0x33, 0x33, end[0], end[1], end[2], end[3] } };
}

void neighbour_send_to_group(struct net_host *host, const struct ip_addr *group,
			     struct net_frame *frame)
{
	struct net_mac mac = mac_of_group(group);

	transmit(host, &mac, group, frame);
}

static void send_arp(struct net_host *host, unsigned int operation, const struct net_mac *mac,
		     const struct ip_addr *addr)
{
	struct net_frame frame = { .len = NET_ETHERNET_SIZE + ARP_SIZE };
	uint8_t *arp = frame.bytes + NET_ETHERNET_SIZE;

	store_be(frame.bytes + 12, 2, NET_ETHERTYPE_ARP);
	memcpy(arp, arp_for_ipv4, sizeof(arp_for_ipv4));
	store_be(arp + 6, 2, operation);
	memcpy(arp + 8, host->self.mac.bytes, NET_MAC_SIZE);
	memcpy(arp + 14, net_address_facing(&host->self, addr)->bytes + 12, 4);
	if (operation == ARP_REPLY)
		memcpy(arp + 18, mac->bytes, NET_MAC_SIZE);
	memcpy(arp + 24, addr->bytes + 12, 4);
	transmit(host, mac, addr, &frame);
}

static void send_nd(struct net_host *host, uint8_t type, const struct net_mac *mac,
		    const struct ip_addr *to, const struct ip_addr *target)
{
	uint8_t icmp[ND_SIZE + 8] = { type };
	struct net_packet packet = { .source = *net_address_facing(&host->self, target),
				     .destination = *to,
				     .protocol = NET_ICMPV6,
				     .payload = icmp,
				     .payload_len = sizeof(icmp) };
	struct net_frame frame;

	if (type == ND_ADVERTISE)
		icmp[4] = ip_addr_is_one_host(to) ? ND_SOLICITED_OVERRIDE : ND_OVERRIDE;
	memcpy(icmp + 8, target->bytes, 16);
	/* One option, of one 8-byte unit: our MAC as the source's or the target's. */
	icmp[ND_SIZE] = type == ND_SOLICIT ? 1 : 2;
	icmp[ND_SIZE + 1] = 1;
	memcpy(icmp + ND_SIZE + 2, host->self.mac.bytes, NET_MAC_SIZE);
	store_be(icmp + 2, 2, net_packet_checksum(&packet));
	net_packet_build(&frame, &packet);
	transmit(host, mac, to, &frame);
}

static void solicit(struct net_host *host, struct net_neighbour *neighbour)
{
	struct ip_addr group = { { 0xff, 0x02, [11] = 0x01, 0xff } };
	struct net_mac group_mac;

	neighbour->questions++;
	neighbour->ask_again = host->now + SOLICIT_INTERVAL;
	if (ip_addr_is_v4(&neighbour->addr)) {
		send_arp(host, ARP_REQUEST, &broadcast, &neighbour->addr);
		return;
	}
	memcpy(group.bytes + 13, neighbour->addr.bytes + 13, 3);
	group_mac = mac_of_group(&group);
	send_nd(host, ND_SOLICIT, &group_mac, &group, &neighbour->addr);
}

/* Returns NULL if the table is full, or the address is none that the host may talk to. */
static struct net_neighbour *find_or_add(struct net_host *host, const struct ip_addr *addr)
{
	for (size_t i = 0; i < host->neighbour_count; i++)
		if (ip_addr_equal(&host->neighbours[i].addr, addr))
			return &host->neighbours[i];
	if (host->neighbour_count == NET_MAX_NEIGHBOURS ||
	    (host->only_peer && !net_identity_has(host->only_peer, addr)))
		return NULL;
	host->neighbours[host->neighbour_count].addr = *addr;
	return &host->neighbours[host->neighbour_count++];
}

static void drop_waiting(struct net_neighbour *neighbour)
{
	free(neighbour->waiting);
	neighbour->waiting = NULL;
	neighbour->waiting_count = neighbour->questions = 0;
}

void neighbour_learn(struct net_host *host, const struct ip_addr *addr, const struct net_mac *mac)
{
	struct net_neighbour *neighbour = find_or_add(host, addr);

	if (!neighbour)
		return;
	neighbour->mac = *mac;
	neighbour->known = true;
	for (size_t i = 0; i < neighbour->waiting_count; i++)
		transmit(host, mac, addr, &neighbour->waiting[i]);
	drop_waiting(neighbour);
}

void neighbour_send(struct net_host *host, const struct ip_addr *to, struct net_frame *frame)
{
	struct net_neighbour *neighbour = find_or_add(host, to);

	if (!neighbour)
		return;
	if (neighbour->known) {
		transmit(host, &neighbour->mac, to, frame);
		return;
	}
	if (neighbour->waiting_count < NET_MAX_WAITING)
		*ARRAY_PUSH(neighbour->waiting, neighbour->waiting_count) = *frame;
	if (!neighbour->questions)
		solicit(host, neighbour);
}

bool neighbour_resolve(struct net_host *host, const struct ip_addr *addr)
{
	struct net_neighbour *neighbour = find_or_add(host, addr);

	if (neighbour && !neighbour->known && !neighbour->questions)
		solicit(host, neighbour);
	return neighbour && neighbour->known;
}

void neighbour_forget_all(struct net_host *host)
{
	for (size_t i = 0; i < host->neighbour_count; i++)
		host->neighbours[i].known &=
			net_identity_has(&host->self, &host->neighbours[i].addr);
}

void neighbour_move(struct net_host *host, const struct net_mac *mac)
{
	static const struct ip_addr all_nodes = { { 0xff, 0x02, [15] = 1 } };
	const struct net_mac all_nodes_mac = mac_of_group(&all_nodes);
	const struct net_identity *self = &host->self;
	const struct ip_addr *own[] = { &self->v4, &self->vlan_v4, &self->second_v4, &self->v6,
					&self->link_local };

	host->self.mac = *mac;
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		if (ip_addr_is_v4(own[i]))
			send_arp(host, ARP_REQUEST, &broadcast, own[i]);
		else if (!ip_addr_is_any(own[i]))
			send_nd(host, ND_ADVERTISE, &all_nodes_mac, &all_nodes, own[i]);
}

/* A host that asks for its own address says where it is now. */
static void take_announcement(struct net_host *host, const struct ip_addr *addr,
			      const struct net_mac *mac)
{
	for (size_t i = 0; i < host->neighbour_count; i++)
		if (ip_addr_equal(&host->neighbours[i].addr, addr))
			neighbour_learn(host, addr, mac);
}

void neighbour_input_arp(struct net_host *host, const uint8_t *arp, size_t len)
{
	struct ip_addr sender;
	struct net_mac mac;

	if (len < ARP_SIZE || memcmp(arp, arp_for_ipv4, sizeof(arp_for_ipv4)) != 0)
		return;
	memcpy(mac.bytes, arp + 8, NET_MAC_SIZE);
	sender = ip_addr_from_v4(arp + 14);
	if (!memcmp(arp + 14, arp + 24, 4))
		take_announcement(host, &sender, &mac);
	if (memcmp(arp + 24, net_address_facing(&host->self, &sender)->bytes + 12, 4) != 0)
		return;
	if (load_be(arp + 6, 2) == ARP_REQUEST && !host->hides)
		send_arp(host, ARP_REPLY, &mac, &sender);
	neighbour_learn(host, &sender, &mac);
}

void neighbour_input_icmpv6(struct net_host *host, const struct net_mac *sender,
			    const struct net_packet *packet)
{
	struct ip_addr target;

	if (packet->payload_len < ND_SIZE || net_packet_checksum(packet) ||
	    ip_addr_is_v4(&packet->source) || ip_addr_is_any(&packet->source))
		return;
	memcpy(target.bytes, packet->payload + 8, sizeof(target.bytes));
	if (packet->payload[0] == ND_SOLICIT && !ip_addr_is_v4(&target) &&
	    net_identity_has(&host->self, &target)) {
		if (!host->hides)
			send_nd(host, ND_ADVERTISE, sender, &packet->source, &target);
		neighbour_learn(host, &packet->source, sender);
	} else if (packet->payload[0] == ND_ADVERTISE) {
		neighbour_learn(host, &target, sender);
	}
}

nsec_t neighbour_deadline(const struct net_host *host)
{
	nsec_t deadline = NEVER;

	for (size_t i = 0; i < host->neighbour_count; i++)
		if (host->neighbours[i].questions)
			deadline = MIN(deadline, host->neighbours[i].ask_again);
	return deadline;
}

void neighbour_tick(struct net_host *host)
{
	for (size_t i = 0; i < host->neighbour_count; i++) {
		struct net_neighbour *neighbour = &host->neighbours[i];

		if (!neighbour->questions || neighbour->ask_again > host->now)
			continue;
		if (neighbour->questions < MAX_SOLICITS)
			solicit(host, neighbour);
		else
			drop_waiting(neighbour);
	}
}

void neighbour_free(struct net_host *host)
{
	for (size_t i = 0; i < host->neighbour_count; i++)
		drop_waiting(&host->neighbours[i]);
}
