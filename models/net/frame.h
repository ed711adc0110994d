/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Ethernet frames that carry IPv4 or IPv6. */

#include "wire/address.h"

#define NET_MAC_SIZE 6
#define NET_ETHERNET_SIZE 14
#define NET_TAG_SIZE 4
#define NET_UDP_SIZE 8
#define NET_MAX_FRAME 2304 /* what we build; longer ones can be parsed */

#define NET_ETHERTYPE_IPV4 0x0800
#define NET_ETHERTYPE_ARP 0x0806
#define NET_ETHERTYPE_VLAN 0x8100
#define NET_ETHERTYPE_IPV6 0x86dd

enum net_protocol {
	NET_HOP_BY_HOP = 0,
	NET_ICMP = 1,
	NET_IGMP = 2,
	NET_TCP = 6,
	NET_UDP = 17,
	NET_ICMPV6 = 58,
};

struct net_mac {
	uint8_t bytes[NET_MAC_SIZE];
};

struct net_frame {
	size_t len;
	uint8_t bytes[NET_MAX_FRAME];
};

struct net_packet {
	struct ip_addr source, destination;
	uint8_t protocol;
	const uint8_t *payload;
	size_t payload_len;
	/* Set by parsing only: the packet from its IP header on. */
	const uint8_t *whole;
	size_t whole_len;
	uint8_t tos; /* or the traffic class */
};

/* Returns 0, -ENOMSG if the frame holds no unfragmented IP packet, or -EBADMSG. */
int net_packet_parse(struct net_packet *packet, const uint8_t *frame, size_t len);

/*
 * The same for a captured packet, from its IP header on. Offloads leave checksums and lengths
 * unset, and a capture may keep only the start: @missing says how much of the payload it dropped.
 */
int net_packet_parse_captured(struct net_packet *packet, const uint8_t *ip, size_t len,
			      size_t *missing);

void net_frame_add_tag(struct net_frame *frame, unsigned int vlan);

/* Copies a frame of this VLAN without its tag. Returns false for any other frame. */
bool net_frame_strip_tag(struct net_frame *plain, const uint8_t *frame, size_t len,
			 unsigned int vlan);

/* Builds the frame with its MAC addresses left blank. The payload must fit. */
void net_packet_build(struct net_frame *frame, const struct net_packet *packet);

/* The checksum of TCP, UDP, ICMPv6 or IGMP over the payload. It is 0 if the payload holds a right
 * one. */
uint16_t net_packet_checksum(const struct net_packet *packet);
