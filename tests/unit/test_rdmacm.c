// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Two reference stacks against each other, on a bad cable. */
#include "base/minmax.h"
#include "rdmacm/rdmacm.h"
#include "support.h"

#define CONNECTIONS 10

struct stacks {
	struct cable cable;
	struct rdmacm cm[2]; /* client, server */
	size_t events[2][RDMACM_RECEIVED + 1];
};

static const struct rdmacm_params greeting = {
	.data = "hi", .len = 2, .responder_resources = 1, .initiator_depth = 1
};

static void handle_events(struct stacks *stacks, int side, enum rdmacm_call answer)
{
	struct rdmacm_event event;

	rdmacm_tick(&stacks->cm[side]);
	while (rdmacm_next_event(&stacks->cm[side], &event)) {
		stacks->events[side][event.type]++;
		if (event.type == RDMACM_CONNECT_REQUEST || event.type == RDMACM_REJECTED)
			assert_memory_equal(event.data, "hi", 2);
		if (event.type == RDMACM_CONNECT_REQUEST)
			assert_int_equal(rdmacm_call(event.id, answer, &greeting), 0);
		if (event.type == RDMACM_DISCONNECTED)
			assert_int_equal(rdmacm_call(event.id, RDMACM_DISCONNECT, &greeting), 0);
	}
}

static void run(struct stacks *stacks, enum rdmacm_call answer)
{
	for (nsec_t end = cable_now(&stacks->cable) + 200 * SEC; cable_now(&stacks->cable) < end;) {
		nsec_t client = rdmacm_deadline(&stacks->cm[0]),
		       server = rdmacm_deadline(&stacks->cm[1]);

		cable_step(&stacks->cable, MIN(end, MIN(client, server)));
		handle_events(stacks, 0, answer);
		handle_events(stacks, 1, answer);
	}
}

static void start(struct stacks *stacks, enum wire_protocol protocol, uint64_t seed)
{
	struct rdmacm_params params = greeting;

	*stacks = (struct stacks){ 0 };
	cable_init(&stacks->cable, seed);
	stacks->cable.loss_percent = 15;
	stacks->cable.duplicate_percent = 15;
	stacks->cable.jitter = 20 * MSEC;
	for (int side = 0; side < 2; side++) {
		struct net_host *host = &stacks->cable.ends[side].host;

		rdmacm_init(&stacks->cm[side], host, protocol, 2 * seed + side);
		rdmacm_take_mads(&stacks->cm[side]);
	}
	params.address = (struct ip_endpoint){ stacks->cable.ends[1].host.self.v4, 7000 };
	assert_int_equal(
		rdmacm_call(rdmacm_create_id(&stacks->cm[1], NULL), RDMACM_LISTEN, &params), 0);
	for (int i = 0; i < CONNECTIONS; i++)
		assert_int_equal(rdmacm_call(rdmacm_create_id(&stacks->cm[0], NULL), RDMACM_CONNECT,
					     &params),
				 0);
}

static void finish(struct stacks *stacks)
{
	for (int side = 0; side < 2; side++)
		while (stacks->cm[side].ids)
			rdmacm_destroy_id(stacks->cm[side].ids);
	run(stacks, RDMACM_REJECT);
	for (int side = 0; side < 2; side++) {
		assert_int_equal(stacks->cm[side].ib.id_count, 0);
		assert_null(stacks->cm[side].iw.endpoints);
		assert_null(stacks->cm[side].iw.qps);
		assert_int_equal(iwcm_verdict(&stacks->cm[side].iw.cm), IWCM_KEPT);
		assert_null(stacks->cable.ends[side].host.tcp_conns);
		rdmacm_free(&stacks->cm[side]);
	}
	cable_free(&stacks->cable);
}

static void each_connection_is_established_once_and_ended_once(void **state)
{
	struct stacks stacks;

	for (uint64_t seed = 0; seed < 40; seed++) {
		start(&stacks, seed % 2 ? WIRE_IBCM : WIRE_IWARP, seed);
		run(&stacks, RDMACM_ACCEPT);
		for (struct rdmacm_id *id = stacks.cm[0].ids; id; id = id->next)
			assert_int_equal(rdmacm_call(id, RDMACM_DISCONNECT, &greeting), 0);
		run(&stacks, RDMACM_ACCEPT);

		assert_int_equal(stacks.events[1][RDMACM_CONNECT_REQUEST], CONNECTIONS);
		for (int side = 0; side < 2; side++) {
			assert_int_equal(stacks.events[side][RDMACM_ESTABLISHED], CONNECTIONS);
			assert_int_equal(stacks.events[side][RDMACM_DISCONNECTED], CONNECTIONS);
		}
		finish(&stacks);
	}
}

static void each_reject_reaches_its_client_once(void **state)
{
	struct stacks stacks;

	for (uint64_t seed = 0; seed < 40; seed++) {
		start(&stacks, seed % 2 ? WIRE_IBCM : WIRE_IWARP, seed);
		run(&stacks, RDMACM_REJECT);
		assert_int_equal(stacks.events[0][RDMACM_REJECTED], CONNECTIONS);
		assert_int_equal(stacks.events[0][RDMACM_ESTABLISHED], 0);
		finish(&stacks);
	}
}

static void a_datagram_service_is_resolved_or_refused(void **state)
{
	struct rdmacm_params params = greeting;
	struct rdmacm_event event;
	struct stacks stacks;

	start(&stacks, WIRE_IBCM, 1);
	run(&stacks, RDMACM_REJECT);
	stacks.cable.loss_percent = 0;
	params.datagram = true;
	params.address = (struct ip_endpoint){ stacks.cable.ends[1].host.self.v6, 7000 };
	assert_int_equal(rdmacm_call(rdmacm_create_id(&stacks.cm[1], NULL), RDMACM_LISTEN, &params),
			 0);
	for (int reject = 0; reject < 2; reject++) {
		rdmacm_call(rdmacm_create_id(&stacks.cm[0], NULL), RDMACM_CONNECT, &params);
		cable_run(&stacks.cable, SEC);
		assert_true(rdmacm_next_event(&stacks.cm[1], &event));
		assert_int_equal(
			rdmacm_call(event.id, reject ? RDMACM_REJECT : RDMACM_ACCEPT, &greeting),
			0);
		cable_run(&stacks.cable, SEC);
		assert_true(rdmacm_next_event(&stacks.cm[0], &event));
		assert_int_equal(event.type, reject ? RDMACM_UNREACHABLE : RDMACM_ESTABLISHED);
		assert_int_equal(event.status, reject ? IBCM_SIDR_REJECTED : 0);
		assert_int_equal(event.qkey, reject ? 0 : RDMACM_UDP_QKEY);
		assert_memory_equal(event.data, "hi", 2);
	}
	finish(&stacks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_connection_is_established_once_and_ended_once),
		cmocka_unit_test(each_reject_reaches_its_client_once),
		cmocka_unit_test(a_datagram_service_is_resolved_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
