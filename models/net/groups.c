// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "net/groups.h"

#include <errno.h>

#include "net/neighbour.h"

#define OPTIONS_SIZE 8 /* of the header that carries MLD's router alert */
#define REPORT_HEADER_SIZE 8
#define RECORD_HEADER_SIZE 4
#define MODE_IS_EXCLUDE 2 /* of no source, so it wants all */
#define ROBUSTNESS 2
#define LONGEST_MESSAGE 28

/* The two protocols differ only in these. */
static const struct family {
	uint8_t query, report;
	size_t address_size, group_at, query_size;
	size_t delay_at; /* of the last byte of the time to answer */
	nsec_t delay_unit;
	struct ip_addr routers;
} igmp = { 0x11, 0x22, 4, 4, 12, 1, 100 * MSEC, { { [10] = 0xff, 0xff, 224, 0, 0, 22 } } },
  mld = { 130, 143, 16, 8, 28, 5, MSEC, { { 0xff, 0x02, [15] = 0x16 } } };

static const struct family *family_of(const struct ip_addr *addr)
{
	return ip_addr_is_v4(addr) ? &igmp : &mld;
}

static const uint8_t *bytes_of(const struct ip_addr *group)
{
	return group->bytes + sizeof(group->bytes) - family_of(group)->address_size;
}

static void send_message(struct net_host *host, const struct ip_addr *to, const uint8_t *message,
			 size_t len)
{
	uint8_t bytes[OPTIONS_SIZE + LONGEST_MESSAGE] = { NET_ICMPV6, 0, 5, 2, 0, 0, 1, 0 };
	bool v4 = ip_addr_is_v4(to);
	struct net_packet packet = { v4 ? host->self.v4 : host->self.link_local, *to,
				     v4 ? NET_IGMP : NET_ICMPV6, bytes + OPTIONS_SIZE, len };
	struct net_frame frame;

	memcpy(bytes + OPTIONS_SIZE, message, len);
	store_be(bytes + OPTIONS_SIZE + 2, 2, net_packet_checksum(&packet));
	if (!v4) {
		packet.protocol = NET_HOP_BY_HOP;
		packet.payload = bytes;
		packet.payload_len += OPTIONS_SIZE;
	}
	net_packet_build(&frame, &packet);
	neighbour_send_to_group(host, to, &frame);
}

static void report(struct net_host *host, const struct ip_addr *group)
{
	const struct family *family = family_of(group);
	uint8_t message[LONGEST_MESSAGE] = { family->report, [7] = 1, MODE_IS_EXCLUDE };
	size_t at = REPORT_HEADER_SIZE + RECORD_HEADER_SIZE;

	memcpy(message + at, bytes_of(group), family->address_size);
	send_message(host, &family->routers, message, at + family->address_size);
}

int groups_join(struct net_host *host, const struct ip_addr *group)
{
	if (host->group_count == NET_MAX_GROUPS)
		return -ENOBUFS;
	host->groups[host->group_count++] = *group;
	return 0;
}

void groups_leave(struct net_host *host, const struct ip_addr *group)
{
	for (size_t i = 0; i < host->group_count; i++) {
		if (ip_addr_equal(&host->groups[i], group)) {
			host->groups[i] = host->groups[--host->group_count];
			return;
		}
	}
}

void groups_query(struct net_host *host, const struct ip_addr *group)
{
	const struct family *family = family_of(group);
	uint8_t message[LONGEST_MESSAGE] = { family->query };

	host->queried_group = *group;
	host->group_has_member = false;
	message[family->delay_at] = GROUPS_ANSWER_TIME / family->delay_unit;
	memcpy(message + family->group_at, bytes_of(group), family->address_size);
	message[family->group_at + family->address_size] = ROBUSTNESS;
	send_message(host, group, message, family->query_size);
}

static void read_report(struct net_host *host, const uint8_t *message, size_t len)
{
	size_t size = family_of(&host->queried_group)->address_size;

	for (size_t at = REPORT_HEADER_SIZE; at + RECORD_HEADER_SIZE + size <= len;) {
		const uint8_t *record = message + at;

		host->group_has_member |=
			record[0] == MODE_IS_EXCLUDE &&
			!memcmp(record + RECORD_HEADER_SIZE, bytes_of(&host->queried_group), size);
		at += RECORD_HEADER_SIZE + (size_t)4 * record[1] +
		      (1 + load_be(record + 2, 2)) * size;
	}
}

/* A host is always in the group through which its neighbours ask for its IPv6 address. */
static bool is_member(const struct net_host *host, const struct ip_addr *group)
{
	struct ip_addr solicited = { { 0xff, 0x02, [11] = 0x01, 0xff } };

	for (size_t i = 0; i < host->group_count; i++)
		if (ip_addr_equal(&host->groups[i], group))
			return true;
	memcpy(solicited.bytes + 13, host->self.v6.bytes + 13, 3);
	return ip_addr_equal(&solicited, group);
}

void groups_input(struct net_host *host, const struct net_packet *packet)
{
	const struct family *family = family_of(&packet->source);
	size_t skip = family == &mld ? OPTIONS_SIZE : 0;
	const uint8_t *message = packet->payload + skip;

	if (packet->payload_len <= skip || ip_addr_is_any(&host->self.link_local))
		return;
	if (*message == family->query && is_member(host, &packet->destination))
		report(host, &packet->destination);
	if (*message == family->report && family == family_of(&host->queried_group))
		read_report(host, message, packet->payload_len - skip);
}
