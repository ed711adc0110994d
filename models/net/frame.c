// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/frame.h"

#include <errno.h>

#include "base/minmax.h"

#define IPV4_SIZE 20
#define IPV6_SIZE 40
#define DONT_FRAGMENT 0x4000
#define FRAGMENT_BITS 0x3fff
#define TAG_OFFSET 12
#define VLAN_ID_BITS 0xfff
#define HOP_LIMIT 255 /* neighbour discovery accepts no other */

static uint32_t add_words(uint32_t sum, const uint8_t *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++)
		sum += i % 2 ? bytes[i] : (uint32_t)bytes[i] << 8;
	return sum;
}

static uint16_t fold(uint32_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return (uint16_t)~sum;
}

uint16_t net_packet_checksum(const struct net_packet *packet)
{
	size_t skip = ip_addr_is_v4(&packet->source) ? 12 : 0;
	uint32_t sum = packet->protocol + packet->payload_len;

	if (packet->protocol == NET_IGMP)
		return fold(add_words(0, packet->payload, packet->payload_len));
	sum = add_words(sum, packet->source.bytes + skip, 16 - skip);
	sum = add_words(sum, packet->destination.bytes + skip, 16 - skip);
	return fold(add_words(sum, packet->payload, packet->payload_len));
}

/* Without @missing, a packet that is not all there is malformed. */
static int set_extent(struct net_packet *packet, size_t header, size_t total, size_t present,
		      size_t *missing)
{
	if (missing) {
		total = total ? total : present;
		*missing = total - MIN(total, present);
		total -= *missing;
	}
	if (total < header || total > present)
		return -EBADMSG;
	packet->whole_len = total;
	packet->payload = packet->whole + header;
	packet->payload_len = total - header;
	return 0;
}

static int parse_v4(struct net_packet *packet, const uint8_t *ip, size_t len, size_t *missing)
{
	size_t header;

	if (len < IPV4_SIZE || ip[0] >> 4 != 4)
		return -EBADMSG;
	header = (size_t)4 * (ip[0] & 15);
	if (header < IPV4_SIZE || header > len || (!missing && fold(add_words(0, ip, header))))
		return -EBADMSG;
	if (load_be(ip + 6, 2) & FRAGMENT_BITS)
		return -ENOMSG;
	packet->tos = ip[1];
	packet->protocol = ip[9];
	packet->source = ip_addr_from_v4(ip + 12);
	packet->destination = ip_addr_from_v4(ip + 16);
	return set_extent(packet, header, load_be(ip + 2, 2), len, missing);
}

static int parse_v6(struct net_packet *packet, const uint8_t *ip, size_t len, size_t *missing)
{
	if (len < IPV6_SIZE || ip[0] >> 4 != 6)
		return -EBADMSG;
	packet->tos = load_be(ip, 2) >> 4;
	packet->protocol = ip[6];
	memcpy(packet->source.bytes, ip + 8, 16);
	memcpy(packet->destination.bytes, ip + 24, 16);
	if (ip_addr_is_v4(&packet->source) || ip_addr_is_v4(&packet->destination))
		return -EBADMSG;
	return set_extent(packet, IPV6_SIZE, IPV6_SIZE + load_be(ip + 4, 2), len, missing);
}

int net_packet_parse(struct net_packet *packet, const uint8_t *frame, size_t len)
{
	if (len < NET_ETHERNET_SIZE)
		return -EBADMSG;
	packet->whole = frame + NET_ETHERNET_SIZE;
	switch (load_be(frame + 12, 2)) {
	case NET_ETHERTYPE_IPV4:
		return parse_v4(packet, packet->whole, len - NET_ETHERNET_SIZE, NULL);
	case NET_ETHERTYPE_IPV6:
		return parse_v6(packet, packet->whole, len - NET_ETHERNET_SIZE, NULL);
	default:
		return -ENOMSG;
	}
}

int net_packet_parse_captured(struct net_packet *packet, const uint8_t *ip, size_t len,
			      size_t *missing)
{
	packet->whole = ip;
	return (len && ip[0] >> 4 == 4 ? parse_v4 : parse_v6)(packet, ip, len, missing);
}

void net_frame_add_tag(struct net_frame *frame, unsigned int vlan)
{
	uint8_t *tag = frame->bytes + TAG_OFFSET;

	memmove(tag + NET_TAG_SIZE, tag, frame->len - TAG_OFFSET);
	store_be(tag, 2, NET_ETHERTYPE_VLAN);
	store_be(tag + 2, 2, vlan);
	frame->len += NET_TAG_SIZE;
}

bool net_frame_strip_tag(struct net_frame *plain, const uint8_t *frame, size_t len,
			 unsigned int vlan)
{
	if (len < NET_ETHERNET_SIZE + NET_TAG_SIZE || len > NET_MAX_FRAME ||
	    load_be(frame + TAG_OFFSET, 2) != NET_ETHERTYPE_VLAN ||
	    (load_be(frame + TAG_OFFSET + 2, 2) & VLAN_ID_BITS) != vlan)
		return false;
	plain->len = len - NET_TAG_SIZE;
	memcpy(plain->bytes, frame, TAG_OFFSET);
	memcpy(plain->bytes + TAG_OFFSET, frame + TAG_OFFSET + NET_TAG_SIZE,
	       plain->len - TAG_OFFSET);
	return true;
}

static void build_v4(uint8_t *ip, const struct net_packet *packet)
{
	ip[0] = 0x45;
	ip[1] = packet->tos;
	store_be(ip + 2, 2, IPV4_SIZE + packet->payload_len);
	store_be(ip + 6, 2, DONT_FRAGMENT);
	ip[8] = packet->protocol == NET_IGMP ? 1 : HOP_LIMIT;
	ip[9] = packet->protocol;
	memcpy(ip + 12, packet->source.bytes + 12, 4);
	memcpy(ip + 16, packet->destination.bytes + 12, 4);
	store_be(ip + 10, 2, fold(add_words(0, ip, IPV4_SIZE)));
}

static void build_v6(uint8_t *ip, const struct net_packet *packet)
{
	store_be(ip, 2, 0x6000 | packet->tos << 4);
	store_be(ip + 4, 2, packet->payload_len);
	ip[6] = packet->protocol;
	ip[7] = packet->protocol == NET_HOP_BY_HOP ? 1 : HOP_LIMIT; /* for MLD */
	memcpy(ip + 8, packet->source.bytes, 16);
	memcpy(ip + 24, packet->destination.bytes, 16);
}

void net_packet_build(struct net_frame *frame, const struct net_packet *packet)
{
	bool v4 = ip_addr_is_v4(&packet->destination);
	size_t headers = NET_ETHERNET_SIZE + (v4 ? IPV4_SIZE : IPV6_SIZE);

	memset(frame->bytes, 0, headers);
	store_be(frame->bytes + 12, 2, v4 ? NET_ETHERTYPE_IPV4 : NET_ETHERTYPE_IPV6);
	(v4 ? build_v4 : build_v6)(frame->bytes + NET_ETHERNET_SIZE, packet);
	memcpy(frame->bytes + headers, packet->payload, packet->payload_len);
	frame->len = headers + packet->payload_len;
}
