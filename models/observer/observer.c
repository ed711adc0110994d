// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a captured frame down to its MAD or TCP segment. */
#include "observer/observer.h"

#include "base/minmax.h"
#include "net/frame.h"
#include "observer/flows.h"
#include "observer/mads.h"
#include "observer/streams.h"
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

struct span {
	const uint8_t *bytes;
	size_t len;
};

/* Returns the bytes that were skipped, or null if there are too few. */
static const uint8_t *skip(struct span *span, size_t len)
{
	if (span->len < len)
		return NULL;
	span->bytes += len;
	span->len -= len;
	return span->bytes - len;
}

static bool is_of_the_cm(const struct wire_msg *mad)
{
	return wire_has(mad, F_MAD_MODIFIER) && wire_is_legal(mad, F_MAD_CLASS);
}

/* @size is what the headers promise, from the BTH to the ICRC. */
static void see_transport(struct observer *observer, struct span rest, size_t size,
			  const struct ip_addr ends[2], bool lids)
{
	struct wire_msg mad;

	if (roce_decode_transport(&mad, rest.bytes, MIN(rest.len, size)) || !is_of_the_cm(&mad))
		return;
	if (rest.len < size)
		observer->cut_short++;
	else
		observer_see_mad(observer, &ends[0], &ends[1], lids, &mad);
}

static void see_grh(struct observer *observer, struct span rest)
{
	const uint8_t *grh = skip(&rest, GRH_SIZE);
	struct ip_addr gids[2];

	if (!grh)
		return;
	memcpy(gids, grh + 8, sizeof(gids));
	see_transport(observer, rest, load_be(grh + 4, 2), gids, false);
}

static void see_infiniband(struct observer *observer, struct span rest)
{
	const uint8_t *lrh = skip(&rest, LRH_SIZE);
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

static void see_udp(struct observer *observer, const struct net_packet *packet, size_t missing)
{
	struct wire_msg mad;

	if (packet->payload_len < NET_UDP_SIZE ||
	    load_be(packet->payload + 2, 2) != ROCE_UDP_PORT ||
	    roce_decode(&mad, packet->whole, packet->whole_len) || !is_of_the_cm(&mad))
		return;
	if (missing) {
		observer->cut_short++;
		return;
	}
	/* On the sending host, the adapter has yet to fill it in. */
	if (!load_le32(packet->whole + packet->whole_len - ROCE_ICRC_SIZE))
		wire_set(&mad, F_ICRC_ERROR, 0);
	observer_see_mad(observer, &packet->source, &packet->destination, false, &mad);
}

static void see_ip(struct observer *observer, struct span rest)
{
	struct net_packet packet;
	size_t missing;

	if (net_packet_parse_captured(&packet, rest.bytes, rest.len, &missing))
		return;
	if (packet.protocol == NET_UDP)
		see_udp(observer, &packet, missing);
	else if (packet.protocol == NET_TCP)
		observer_see_tcp(observer, &packet, missing);
}

static bool is_vlan_tag(uint64_t ethertype)
{
	return ethertype == 0x8100 || ethertype == 0x88a8 || ethertype == 0x9100;
}

/* For a header of @size bytes that has an EtherType at @offset. */
static void see_typed(struct observer *observer, struct span rest, size_t size, size_t offset)
{
	const uint8_t *header = skip(&rest, size);
	uint64_t ethertype = header ? load_be(header + offset, 2) : 0;

	while (is_vlan_tag(ethertype) && (header = skip(&rest, 4)))
		ethertype = load_be(header + 2, 2);
	if (ethertype == NET_ETHERTYPE_IPV4 || ethertype == NET_ETHERTYPE_IPV6)
		see_ip(observer, rest);
	else if (ethertype == ETHERTYPE_ROCE_1)
		see_grh(observer, rest);
}

static void see_ethernet(struct observer *observer, struct span rest)
{
	see_typed(observer, rest, NET_ETHERNET_SIZE, 12);
}

static void see_cooked(struct observer *observer, struct span rest)
{
	see_typed(observer, rest, 16, 14);
}

static void see_cooked_2(struct observer *observer, struct span rest)
{
	see_typed(observer, rest, 20, 0);
}

static void see_loopback(struct observer *observer, struct span rest)
{
	if (skip(&rest, 4))
		see_ip(observer, rest);
}

static void see_erf(struct observer *observer, struct span rest)
{
	const uint8_t *header = skip(&rest, ERF_HEADER_SIZE), *more = header ? header + 8 : NULL;

	while (more && *more & ERF_MORE_HEADERS)
		more = skip(&rest, 8);
	if (more && (header[8] & ~ERF_MORE_HEADERS) == ERF_INFINIBAND)
		see_infiniband(observer, rest);
	else if (more && (header[8] & ~ERF_MORE_HEADERS) == ERF_ETHERNET && skip(&rest, 2))
		see_ethernet(observer, rest);
}

typedef void link_reader(struct observer *observer, struct span frame);

static link_reader *reader_for(int link)
{
	static const struct {
		int link;
		link_reader *read;
	} readers[] = {
		{ LINK_ETHERNET, see_ethernet }, { LINK_COOKED, see_cooked },
		{ LINK_COOKED_2, see_cooked_2 }, { LINK_RAW_IP, see_ip },
		{ LINK_IPV4, see_ip },		 { LINK_IPV6, see_ip },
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
	observer_expire_old_flows(observer);
}

void observer_finish(struct observer *observer)
{
	observer_expire_all_flows(observer);
	table_free(&observer->table);
}
