// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "wire/roce.h"

#include <errno.h>
#include <isa-l/crc.h>

#define UDP_SIZE 8
#define BTH_SIZE 12
#define LONGEST_IP_HEADER 60
#define ABSENT_LRH_SIZE 8

static bool is_v4(const uint8_t *packet)
{
	return packet[0] >> 4 == 4;
}

static size_t ip_header_size(const uint8_t *packet)
{
	return is_v4(packet) ? (size_t)4 * (packet[0] & 15) : 40;
}

uint32_t roce_icrc(const uint8_t *packet, size_t len)
{
	uint8_t masked[ABSENT_LRH_SIZE + LONGEST_IP_HEADER + UDP_SIZE + BTH_SIZE];
	uint8_t *ip = masked + ABSENT_LRH_SIZE;
	uint8_t *udp = ip + ip_header_size(packet);
	size_t headers = ip_header_size(packet) + UDP_SIZE + BTH_SIZE;
	uint32_t crc;

	/* Whatever a router may change counts as all ones. */
	memset(masked, 0xff, ABSENT_LRH_SIZE);
	memcpy(ip, packet, headers);
	if (is_v4(packet)) {
		ip[1] = ip[8] = ip[10] = ip[11] = 0xff;
	} else {
		ip[0] |= 0x0f;
		ip[1] = ip[2] = ip[3] = ip[7] = 0xff;
	}
	udp[6] = udp[7] = udp[UDP_SIZE + 4] = 0xff;

	crc = crc32_gzip_refl(0, masked, ABSENT_LRH_SIZE + headers);
	return crc32_gzip_refl(crc, packet + headers, len - headers - ROCE_ICRC_SIZE);
}

size_t roce_encode(const struct wire_msg *msg, uint8_t payload[ROCE_MAX_PAYLOAD])
{
	memcpy(payload, msg->envelope, ROCE_HEADERS_SIZE);
	memcpy(payload + ROCE_HEADERS_SIZE, msg->data, msg->len);
	memset(payload + ROCE_HEADERS_SIZE + msg->len, 0, ROCE_ICRC_SIZE);
	return ROCE_HEADERS_SIZE + msg->len + ROCE_ICRC_SIZE;
}

void roce_seal(const struct wire_msg *msg, uint8_t *packet, size_t len)
{
	store_le32(packet + len - ROCE_ICRC_SIZE,
		   roce_icrc(packet, len) ^ (uint32_t)wire_get(msg, F_ICRC_ERROR));
}

int roce_decode_transport(struct wire_msg *msg, const uint8_t *bth, size_t len)
{
	size_t overhead = ROCE_HEADERS_SIZE + ROCE_ICRC_SIZE;

	if (len < overhead)
		return -EBADMSG;
	memset(msg->envelope, 0, sizeof(msg->envelope));
	memcpy(msg->envelope, bth, ROCE_HEADERS_SIZE);
	if (!wire_is_legal(msg, F_BTH_QPN))
		return -ENOMSG;
	if (len - overhead > WIRE_MAX_SIZE)
		return -EBADMSG;
	msg->len = len - overhead;
	memcpy(msg->data, bth + ROCE_HEADERS_SIZE, msg->len);
	msg->type = wire_classify_mad(msg);
	return 0;
}

int roce_decode(struct wire_msg *msg, const uint8_t *packet, size_t len)
{
	size_t bth = ip_header_size(packet) + UDP_SIZE;
	int err = len < bth ? -EBADMSG : roce_decode_transport(msg, packet + bth, len - bth);

	if (!err)
		wire_set(msg, F_ICRC_ERROR,
			 roce_icrc(packet, len) ^ load_le32(packet + len - ROCE_ICRC_SIZE));
	return err;
}
