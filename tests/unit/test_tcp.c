// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "base/minmax.h"
#include "net/tcp.h"
#include "support.h"

#define PORT 7000

struct peer {
	struct tcp_conn *conn;
	struct text received;
	unsigned int events[TCP_ON_TIMEOUT + 1];
};

struct pair {
	struct cable cable;
	struct peer client, server;
};

static void on_event(struct tcp_conn *conn, enum tcp_event event, const uint8_t *bytes, size_t len)
{
	struct peer *peer = conn->owner;

	peer->events[event]++;
	text_add_raw(&peer->received, bytes, len);
	if (event == TCP_ON_SYN && !peer->conn) {
		peer->conn = conn;
		tcp_accept(conn);
	}
}

static void connect_pair(struct pair *pair, bool ipv6, uint16_t port)
{
	struct net_host *server = &pair->cable.ends[1].host;
	struct ip_endpoint listener = { ipv6 ? server->self.v6 : server->self.v4, PORT };

	pair->client = pair->server = (struct peer){ 0 };
	assert_int_equal(tcp_listen(server, &listener, on_event, &pair->server), 0);
	listener.port = port;
	pair->client.conn =
		tcp_connect(&pair->cable.ends[0].host, 5000, &listener, on_event, &pair->client);
}

static void free_pair(struct pair *pair)
{
	text_free(&pair->client.received);
	text_free(&pair->server.received);
	cable_free(&pair->cable);
}

static void send_and_close(struct peer *peer, const uint8_t *data, size_t len, uint64_t *random)
{
	while (len) {
		size_t piece = 1 + random_next(random) % MIN(len, 3000);

		assert_int_equal(tcp_send(peer->conn, data, piece), 0);
		data += piece;
		len -= piece;
	}
	tcp_close(peer->conn);
	assert_int_equal(tcp_send(peer->conn, data, 1), -EPIPE);
}

static void assert_got_all(const struct peer *peer, const uint8_t *data, size_t len)
{
	assert_int_equal(peer->received.len, len);
	assert_memory_equal(peer->received.chars, data, len);
	assert_int_equal(peer->events[TCP_ON_OPEN], 1);
	assert_int_equal(peer->events[TCP_ON_FIN], 1);
	assert_int_equal(peer->events[TCP_ON_RESET] + peer->events[TCP_ON_TIMEOUT], 0);
	assert_true(peer->conn->fin_acked);
}

/* More than a window each way. */
static void both_streams_arrive_whole_under_loss_reordering_and_duplication(void **state)
{
	static uint8_t data[80000];
	uint64_t random = 7;
	struct pair pair;

	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = random_next(&random);
	for (uint64_t seed = 0; seed < 40; seed++) {
		cable_init(&pair.cable, seed);
		pair.cable.loss_percent = 10 + seed % 3 * 10;
		pair.cable.duplicate_percent = 10;
		pair.cable.jitter = seed % 4 * 10 * MSEC;
		connect_pair(&pair, seed % 2, PORT);
		send_and_close(&pair.client, data, sizeof(data), &random);
		cable_run(&pair.cable, 30 * SEC);
		assert_non_null(pair.server.conn);
		send_and_close(&pair.server, data + 1, sizeof(data) - 1, &random);
		cable_run(&pair.cable, 600 * SEC);

		assert_true(pair.cable.lost > 10);
		assert_got_all(&pair.server, data, sizeof(data));
		assert_got_all(&pair.client, data + 1, sizeof(data) - 1);
		free_pair(&pair);
	}
}

static void sequence_numbers_wrap(void **state)
{
	static const uint8_t data[60000] = { 1, 2, 3 };
	uint64_t random = 0, next = 0;
	struct pair pair;

	while ((uint32_t)random_next(&next) < UINT32_MAX - sizeof(data) / 2)
		random = next;
	cable_init(&pair.cable, 1);
	pair.cable.ends[0].host.random = random;
	pair.cable.loss_percent = 10;
	connect_pair(&pair, false, PORT);
	assert_true(pair.client.conn->unacked > UINT32_MAX - sizeof(data));
	send_and_close(&pair.client, data, sizeof(data), &random);
	cable_run(&pair.cable, 100 * SEC);
	assert_int_equal(pair.server.received.len, sizeof(data));
	assert_int_equal(pair.server.events[TCP_ON_FIN], 1);
	free_pair(&pair);
}

static void each_send_is_a_segment_of_its_own(void **state)
{
	struct pair pair;

	cable_init(&pair.cable, 1);
	connect_pair(&pair, false, PORT);
	cable_run(&pair.cable, SEC);
	for (int i = 0; i < 5; i++)
		tcp_send(pair.client.conn, "x", 1);
	cable_run(&pair.cable, SEC);
	assert_int_equal(pair.server.events[TCP_ON_DATA], 5);
	free_pair(&pair);
}

static void a_closed_window_is_probed_until_it_opens(void **state)
{
	struct pair pair;

	cable_init(&pair.cable, 1);
	connect_pair(&pair, false, PORT);
	cable_run(&pair.cable, SEC);
	pair.client.conn->window = 0;
	tcp_send(pair.client.conn, "hello", 5);
	cable_run(&pair.cable, 100 * MSEC);
	assert_int_equal(pair.server.received.len, 0);
	cable_run(&pair.cable, SEC);
	assert_string_equal(text_str(&pair.server.received), "hello");
	free_pair(&pair);
}

static void refusal_reset_and_silence_each_end_a_connection(void **state)
{
	struct pair pair;

	cable_init(&pair.cable, 1);
	connect_pair(&pair, false, PORT + 1);
	cable_run(&pair.cable, SEC);
	assert_int_equal(pair.client.events[TCP_ON_RESET], 1);
	free_pair(&pair);

	cable_init(&pair.cable, 1);
	connect_pair(&pair, true, PORT);
	cable_run(&pair.cable, SEC);
	tcp_abort(pair.client.conn);
	cable_run(&pair.cable, SEC);
	assert_int_equal(pair.server.events[TCP_ON_RESET], 1);
	free_pair(&pair);

	cable_init(&pair.cable, 1);
	pair.cable.loss_percent = 100;
	connect_pair(&pair, false, PORT);
	cable_run(&pair.cable, 100 * SEC);
	assert_int_equal(pair.client.events[TCP_ON_TIMEOUT], 1);
	assert_int_equal(net_host_deadline(&pair.cable.ends[0].host), NEVER);
	free_pair(&pair);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_streams_arrive_whole_under_loss_reordering_and_duplication),
		cmocka_unit_test(sequence_numbers_wrap),
		cmocka_unit_test(each_send_is_a_segment_of_its_own),
		cmocka_unit_test(a_closed_window_is_probed_until_it_opens),
		cmocka_unit_test(refusal_reset_and_silence_each_end_a_connection),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
