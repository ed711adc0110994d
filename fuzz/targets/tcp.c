// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Two of the tester's TCPs on a cable that the input controls, two bytes an act. Unless it has
 * forged a segment, what arrives must be what was sent, and all of it once the cable is sound.
 */
#include "net/tcp.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "target/target.h"
#include "targets/entry.h"

#define PORT 7000
#define MAX_IN_FLIGHT 64
#define MAX_ACTS 200
#define MOST_FINAL_ROUNDS 5000
#define TCP_OFFSET (NET_ETHERNET_SIZE + 20)

struct end {
	struct net_host host;
	struct tcp_conn *conn;
	struct net_frame inbox[MAX_IN_FLIGHT];
	size_t waiting, sent, received;
	bool failed;
};

static struct end ends[2];
static bool forged;

static struct end *peer_of(const struct end *end)
{
	return &ends[end == ends];
}

static uint8_t byte_at(size_t place)
{
	return (uint8_t)(place ^ place >> 8);
}

static void transmit(void *from, const uint8_t *bytes, size_t len)
{
	struct end *to = peer_of(from);

	if (to->waiting == MAX_IN_FLIGHT)
		return;
	to->inbox[to->waiting].len = len;
	memcpy(to->inbox[to->waiting++].bytes, bytes, len);
}

static void on_event(struct tcp_conn *conn, enum tcp_event event, const uint8_t *bytes, size_t len)
{
	struct end *end = conn->owner;

	if (event == TCP_ON_SYN && !end->conn) {
		end->conn = conn;
		tcp_accept(conn);
	}
	if (conn != end->conn) {
		tcp_release(conn);
		return;
	}
	for (size_t i = 0; i < len; i++)
		if (bytes[i] != byte_at(end->received++) && !forged)
			abort();
	if (event == TCP_ON_FIN && end->received != peer_of(end)->sent && !forged)
		abort();
	end->failed |= event == TCP_ON_RESET || event == TCP_ON_TIMEOUT;
}

static void send(struct end *end, uint8_t amount)
{
	uint8_t bytes[16 * UINT8_MAX + 1];
	size_t len = amount < 64 ? amount + 1u : 16u * amount;

	for (size_t i = 0; i < len; i++)
		bytes[i] = byte_at(end->sent + i);
	if (end->conn && !tcp_send(end->conn, bytes, len))
		end->sent += len;
}

static void repeat(struct end *end, uint8_t which)
{
	static struct net_frame frame;

	if (!end->waiting)
		return;
	frame = end->inbox[which % end->waiting];
	net_host_input(&end->host, frame.bytes, frame.len);
}

static void drop(struct end *end, uint8_t which)
{
	size_t index = end->waiting ? which % end->waiting : 0;

	if (end->waiting)
		memmove(end->inbox + index, end->inbox + index + 1,
			(--end->waiting - index) * sizeof(*end->inbox));
}

static void deliver(struct end *end, uint8_t which)
{
	repeat(end, which);
	drop(end, which);
}

/* Flips one bit of the first segment's header, and mends its checksum. */
static void forge(struct end *end, uint8_t bit)
{
	uint8_t *segment = end->inbox->bytes + TCP_OFFSET;
	struct net_packet packet;

	if (!end->waiting || net_packet_parse(&packet, end->inbox->bytes, end->inbox->len) ||
	    bit / 8u >= packet.payload_len)
		return;
	forged = true;
	segment[bit / 8] ^= BIT(bit % 8);
	store_be(segment + 16, 2, 0);
	store_be(segment + 16, 2, net_packet_checksum(&packet));
}

static void time_out(struct end *end, uint8_t unused)
{
	nsec_t deadline = net_host_deadline(&end->host);

	if (deadline != NEVER)
		end->host.now = MAX(end->host.now, deadline);
	net_host_tick(&end->host);
}

static void finish(struct end *end, uint8_t how)
{
	if (end->conn)
		(how % 8 ? tcp_close : tcp_abort)(end->conn);
	end->failed |= how % 8 == 0;
}

static bool is_busy(const struct end *end)
{
	return end->waiting || net_host_deadline(&end->host) != NEVER;
}

static void mend_the_cable(void)
{
	for (int round = 0; round < MOST_FINAL_ROUNDS && (is_busy(ends) || is_busy(ends + 1));
	     round++) {
		struct end *end = &ends[round % 2];

		if (end->waiting)
			deliver(end, 0);
		else if (!peer_of(end)->waiting)
			time_out(end, 0);
	}
	if (!forged && !ends[0].failed && !ends[1].failed &&
	    ends[0].conn->phase == TCP_PHASE_OPEN &&
	    (ends[0].received != ends[1].sent || ends[1].received != ends[0].sent))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	static void (*const acts[])(struct end *, uint8_t) = { send, deliver, deliver,	repeat,
							       drop, forge,   time_out, finish };
	struct target target = target_on_own_segment("", WIRE_IWARP);
	struct ip_endpoint server = { target.device.v4, PORT };

	forged = false;
	for (struct end *end = ends; end < ends + 2; end++) {
		end->host = (struct net_host){ end == ends ? target.tester : target.device,
					       .random = end - ends, .transmit = transmit,
					       .link = end };
		end->waiting = end->sent = end->received = end->failed = 0;
		end->conn = NULL;
		net_host_introduce(&end->host, end == ends ? &target.device : &target.tester);
	}
	tcp_listen(&ends[1].host, &server, on_event, &ends[1]);
	ends[0].conn = tcp_connect(&ends[0].host, PORT, &server, on_event, &ends[0]);
	for (size_t at = 0; at + 2 <= MIN(len, 2 * MAX_ACTS); at += 2)
		acts[input[at] / 2 % ARRAY_SIZE(acts)](&ends[input[at] % 2], input[at + 1]);
	mend_the_cable();
	net_host_free(&ends[0].host);
	net_host_free(&ends[1].host);
	return 0;
}
