// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes a capture of iWARP connections that carry Writes with CRCs, and stay open. */
#include <stdio.h>
#include <stdlib.h>

#include "capture/recorder.h"
#include "net/frame.h"
#include "wire/mpa.h"

#define TCP_SIZE 20
#define PAYLOAD_SIZE 1428 /* which fills a segment on Ethernet */

static struct recorder *recorder;
static nsec_t now;

static void send_message(uint32_t number, int side, uint32_t seqs[2], const struct wire_msg *msg)
{
	static uint8_t tcp[TCP_SIZE + MPA_MAX_ENCODED] = { [12] = 0x50, [13] = 0x10 };
	struct ip_addr addrs[2] = { ip_addr_from_v4((uint8_t[]){ 192, 0, 2, 2 + (number >> 15) }),
				    ip_addr_from_v4((uint8_t[]){ 192, 0, 2, 1 }) };
	uint16_t ports[2] = { 32768 + number % 32768, 7000 };
	size_t len = mpa_write(&(struct mpa_writer){ 0 }, msg, tcp + TCP_SIZE);
	struct net_frame frame;

	store_be(tcp, 2, ports[side]);
	store_be(tcp + 2, 2, ports[!side]);
	store_be(tcp + 4, 4, seqs[side]);
	store_be(tcp + 8, 4, seqs[!side]);
	seqs[side] += len;
	net_packet_build(&frame, &(struct net_packet){ addrs[side], addrs[!side], NET_TCP, tcp,
						       TCP_SIZE + len });
	recorder_add(recorder, now += USEC, frame.bytes, frame.len);
}

int main(int argc, char **argv)
{
	static const uint8_t payload[PAYLOAD_SIZE] = { 1 };
	uint32_t connections = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
	uint32_t writes = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
	struct wire_msg startup[2], write;
	struct error error = { 0 };

	if (!connections || recorder_open(argv[1], 0, &recorder, &error)) {
		fprintf(stderr, "usage: make-streams FILE CONNECTIONS WRITES\n%s\n", error.message);
		return 2;
	}
	for (int side = 0; side < 2; side++) {
		wire_init(&startup[side], side ? WIRE_MPA_REP : WIRE_MPA_REQ);
		wire_set(&startup[side], F_MPA_CRC, 1);
	}
	wire_init(&write, WIRE_WRITE);
	wire_set_bytes(&write, F_DDP_TAGGED_PAYLOAD, payload, sizeof(payload));
	wire_seal(&write);
	for (uint32_t number = 0; number < connections; number++) {
		uint32_t seqs[2] = { 1, 1 };

		send_message(number, 0, seqs, &startup[0]);
		send_message(number, 1, seqs, &startup[1]);
		for (uint32_t i = 0; i < writes; i++)
			send_message(number, 0, seqs, &write);
	}
	return recorder_close(recorder) ? 3 : 0;
}
