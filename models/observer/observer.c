// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a captured frame down to its MAD or TCP segment. */
#include "observer/observer.h"

#include <errno.h>

#include "base/minmax.h"
#include "net/frame.h"
#include "observer/flows.h"
#include "observer/mads.h"
#include "observer/streams.h"
#include "observer/tunnels.h"
#include "wire/roce.h"

#define ETHERTYPE_ROCE_1 0x8915
#define ERF_HEADER_SIZE 16
#define ERF_ETHERNET 2
#define ERF_INFINIBAND 21
#define ERF_MORE_HEADERS 0x80
#define LRH_SIZE 8
#define GRH_SIZE 40
#define NEXT_IS_BTH 2
#define NEXT_IS_GRH 3
#define BTH_SIZE 12
#define IPV6_HOP_BY_HOP 0
#define IPV6_ROUTING 43
#define IPV6_FRAGMENT 44
#define IPV6_OPTIONS 60
#define MAX_HEADERS 64 /* of Ethernet, VLANs and IP in one frame */

static bool is_of_the_cm(const struct wire_msg *mad)
{
	return wire_has(mad, F_MAD_MODIFIER) && wire_is_legal(mad, F_MAD_CLASS);
}

/* Anything of InfiniBand's transport but a MAD of the CM. */
static void see_data(struct observer *observer, struct span bth, const struct ip_addr *from,
		     const struct ip_addr *to)
{
	/* By the opcode's top three bits: RC, UC and XRC. */
	static const unsigned int connected = BIT(0) | BIT(1) | BIT(5);

	observer->skipped[OBSERVER_SKIP_RDMA_DATA]++;
	if (bth.len >= BTH_SIZE && connected & BIT(bth.bytes[0] >> 5))
		observer_see_data(observer, from, to, load_be(bth.bytes + 5, 3));
}

/* A frame may have been cut so short that only its QP shows it to be a MAD. */
static bool is_cut_mad(struct span bth, bool cut)
{
	return cut && bth.len >= BTH_SIZE && load_be(bth.bytes + 5, 3) == 1 &&
	       (bth.len < ROCE_HEADERS_SIZE + 2 ||
		bth.bytes[ROCE_HEADERS_SIZE + 1] == wire_field(F_MAD_CLASS)->initial);
}

/* @size is what the headers promise, from the BTH to the ICRC. */
static void see_transport(struct observer *observer, struct span rest, size_t size,
			  const struct ip_addr ends[2], bool lids)
{
	struct wire_msg mad;

	if (is_cut_mad(rest, rest.len < size))
		observer->cut_short++;
	else if (roce_decode_transport(&mad, rest.bytes, MIN(rest.len, size)) ||
		 !is_of_the_cm(&mad))
		see_data(observer, rest, &ends[0], &ends[1]);
	else
		observer_see_mad(observer, &ends[0], &ends[1], lids, &mad);
}

static void see_grh(struct observer *observer, struct span rest)
{
	const uint8_t *grh = span_skip(&rest, GRH_SIZE);
	struct ip_addr gids[2];

	if (!grh)
		return;
	memcpy(gids, grh + 8, sizeof(gids));
	see_transport(observer, rest, load_be(grh + 4, 2), gids, false);
}

static void see_infiniband(struct observer *observer, struct span rest)
{
	const uint8_t *lrh = span_skip(&rest, LRH_SIZE);
	struct ip_addr lids[2] = { 0 };
	size_t size = lrh ? 4 * (load_be(lrh + 4, 2) & 0x7ff) : 0;

	if (size < LRH_SIZE)
		return;
	memcpy(lids[0].bytes + 14, lrh + 6, 2);
	memcpy(lids[1].bytes + 14, lrh + 2, 2);
	if ((lrh[1] & 3) == NEXT_IS_GRH)
		see_grh(observer, rest);
	else if ((lrh[1] & 3) == NEXT_IS_BTH)
		see_transport(observer, rest, size - LRH_SIZE, lids, true);
}

static void see_roce(struct observer *observer, const struct net_packet *packet, size_t missing)
{
	struct span bth = { packet->payload + NET_UDP_SIZE, packet->payload_len - NET_UDP_SIZE };
	struct wire_msg mad;

	if (is_cut_mad(bth, missing)) {
		observer->cut_short++;
		return;
	}
	if (roce_decode(&mad, packet->whole, packet->whole_len) || !is_of_the_cm(&mad)) {
		see_data(observer, bth, &packet->source, &packet->destination);
		return;
	}
	/* On the sending host, the adapter has yet to fill it in. */
	if (!load_le32(packet->whole + packet->whole_len - ROCE_ICRC_SIZE))
		wire_set(&mad, F_ICRC_ERROR, 0);
	observer_see_mad(observer, &packet->source, &packet->destination, false, &mad);
}

static bool see_icmp(struct observer *observer, const struct net_packet *packet)
{
	struct net_packet quoted;
	struct icmp_error error;

	if (!icmp_error_parse(&error, &quoted, packet))
		return false;
	if (quoted.protocol == NET_UDP)
		observer_see_udp_error(observer, &quoted, &error);
	else if (quoted.protocol == NET_TCP)
		observer_see_tcp_error(observer, &quoted, &error);
	return true;
}

/* Linux's tunnels over IPv6 add one by default. RoCEv2 has none. */
static void skip_extension_headers(struct net_packet *packet)
{
	struct span rest = { packet->payload, packet->payload_len };
	const uint8_t *header;

	while ((packet->protocol == IPV6_HOP_BY_HOP || packet->protocol == IPV6_ROUTING ||
		packet->protocol == IPV6_OPTIONS) &&
	       rest.len >= 2 && (header = span_skip(&rest, (size_t)8 * (rest.bytes[1] + 1))))
		packet->protocol = header[0];
	packet->payload = rest.bytes;
	packet->payload_len = rest.len;
}

/* For a tunnel, returns the EtherType of what it carries, and leaves that in @rest. Else 0. */
static uint16_t see_ip(struct observer *observer, struct span *rest)
{
	struct net_packet packet;
	size_t missing;
	int err = net_packet_parse_captured(&packet, rest->bytes, rest->len, &missing);
	uint16_t inner = 0;

	if (err) {
		observer->skipped[err == -ENOMSG ? OBSERVER_SKIP_FRAGMENTS : OBSERVER_SKIP_OTHER]++;
		return 0;
	}
	if (packet.protocol == NET_UDP && packet.payload_len >= NET_UDP_SIZE &&
	    load_be(packet.payload + 2, 2) == ROCE_UDP_PORT) {
		see_roce(observer, &packet, missing);
		return 0;
	}
	skip_extension_headers(&packet);
	if (packet.protocol == NET_TCP)
		observer_see_tcp(observer, &packet, missing);
	else if (packet.protocol == IPV6_FRAGMENT)
		observer->skipped[OBSERVER_SKIP_FRAGMENTS]++;
	else if (!(inner = tunnel_open(&packet, rest)) && !see_icmp(observer, &packet))
		observer->skipped[OBSERVER_SKIP_OTHER]++;
	return inner;
}

static bool is_vlan_tag(uint64_t ethertype)
{
	return ethertype == 0x8100 || ethertype == 0x88a8 || ethertype == 0x9100;
}

/* Takes off a header of @size bytes, and returns the EtherType at @offset in it, or 0. */
static uint16_t take_ethertype(struct span *rest, size_t size, size_t offset)
{
	const uint8_t *header = span_skip(rest, size);

	return header ? load_be(header + offset, 2) : 0;
}

static void see_typed(struct observer *observer, struct span rest, uint16_t ethertype)
{
	for (int headers = 0; headers < MAX_HEADERS; headers++) {
		if (ethertype == TUNNEL_ETHERNET) {
			ethertype = take_ethertype(&rest, NET_ETHERNET_SIZE, 12);
		} else if (is_vlan_tag(ethertype)) {
			ethertype = take_ethertype(&rest, NET_TAG_SIZE, 2);
		} else if (ethertype == NET_ETHERTYPE_IPV4 || ethertype == NET_ETHERTYPE_IPV6) {
			ethertype = see_ip(observer, &rest);
			if (!ethertype)
				return;
		} else {
			break;
		}
	}
	if (ethertype == ETHERTYPE_ROCE_1)
		see_grh(observer, rest);
	else
		observer->skipped[OBSERVER_SKIP_OTHER]++;
}

static void see_ethernet(struct observer *observer, struct span rest)
{
	see_typed(observer, rest, TUNNEL_ETHERNET);
}

/* The packet itself says which version it is. */
static void see_raw_ip(struct observer *observer, struct span rest)
{
	see_typed(observer, rest, NET_ETHERTYPE_IPV4);
}

static void see_cooked(struct observer *observer, struct span rest)
{
	uint16_t ethertype = take_ethertype(&rest, 16, 14);

	see_typed(observer, rest, ethertype);
}

static void see_cooked_2(struct observer *observer, struct span rest)
{
	uint16_t ethertype = take_ethertype(&rest, 20, 0);

	see_typed(observer, rest, ethertype);
}

static void see_loopback(struct observer *observer, struct span rest)
{
	if (span_skip(&rest, 4))
		see_raw_ip(observer, rest);
}

static void see_erf(struct observer *observer, struct span rest)
{
	const uint8_t *header = span_skip(&rest, ERF_HEADER_SIZE),
		      *more = header ? header + 8 : NULL;

	while (more && *more & ERF_MORE_HEADERS)
		more = span_skip(&rest, 8);
	if (more && (header[8] & ~ERF_MORE_HEADERS) == ERF_INFINIBAND)
		see_infiniband(observer, rest);
	else if (more && (header[8] & ~ERF_MORE_HEADERS) == ERF_ETHERNET && span_skip(&rest, 2))
		see_ethernet(observer, rest);
	else
		observer->skipped[OBSERVER_SKIP_LINK]++;
}

typedef void link_reader(struct observer *observer, struct span frame);

static link_reader *reader_for(int link)
{
	static const struct {
		int link;
		link_reader *read;
	} readers[] = {
		{ LINK_ETHERNET, see_ethernet }, { LINK_COOKED, see_cooked },
		{ LINK_COOKED_2, see_cooked_2 }, { LINK_RAW_IP, see_raw_ip },
		{ LINK_IPV4, see_raw_ip },	 { LINK_IPV6, see_raw_ip },
		{ LINK_ERF, see_erf },		 { LINK_INFINIBAND, see_infiniband },
		{ LINK_LOOPBACK, see_loopback },
	};

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		if (readers[i].link == link)
			return readers[i].read;
	return NULL;
}

bool observer_knows_link(int link)
{
	return reader_for(link);
}

void observer_see(struct observer *observer, enum observer_link link, const uint8_t *frame,
		  size_t len)
{
	link_reader *read = reader_for(link);

	observer->frame++;
	if (read)
		read(observer, (struct span){ frame, len });
	else
		observer->skipped[OBSERVER_SKIP_LINK]++;
	observer_expire_old_flows(observer);
}

void observer_finish(struct observer *observer)
{
	observer_expire_all_flows(observer);
	table_free(&observer->table);
}
