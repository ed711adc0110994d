// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Two reference iWARP devices under iw_cm, with every mix of settings. */
#include <errno.h>

#include "base/minmax.h"
#include "iwarp/endpoint.h"
#include "support.h"

#define CLIENT 0
#define SERVER 1

static struct cable cable;
static struct side {
	struct mpa_device device;
	struct iwcm_id *id, *listener;
	struct iwcm_qp *qp;
	unsigned int events[IWCM_ON_CLOSE + 1];
	int status;
	struct text private_data, received;
} sides[2];
static uint8_t data[MPA_MAX_SEND];

static void on_event(struct iwcm_id *id, enum iwcm_input event, const struct iwcm_params *params)
{
	struct side *side = id->owner;

	side->events[event]++;
	side->status |= params->status;
	text_add_raw(&side->private_data, params->private_data, params->private_len);
	if (event == IWCM_ON_CONNECT_REQUEST)
		side->id = id;
}

static void on_receive(void *side, const uint8_t *bytes, size_t len)
{
	text_add_raw(&((struct side *)side)->received, bytes, len);
}

static void run(nsec_t duration)
{
	for (nsec_t end = cable_now(&cable) + duration; cable_now(&cable) < end;) {
		nsec_t client = mpa_device_deadline(&sides[CLIENT].device);
		nsec_t server = mpa_device_deadline(&sides[SERVER].device);

		cable_step(&cable, MIN(end, MIN(client, server)));
		mpa_device_tick(&sides[CLIENT].device);
		mpa_device_tick(&sides[SERVER].device);
	}
}

static void set_up(unsigned int backlog)
{
	cable_init(&cable, 1);
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = 1 + i % 251;
	for (int i = CLIENT; i <= SERVER; i++) {
		sides[i] = (struct side){ 0 };
		mpa_device_init(&sides[i].device, &cable.ends[i].host);
		sides[i].device.cm.on_event = on_event;
		sides[i].qp = mpa_create_qp(&sides[i].device);
		sides[i].qp->on_receive = on_receive;
		sides[i].qp->owner = &sides[i];
	}
	sides[SERVER].listener = iwcm_create_id(&sides[SERVER].device.cm, &sides[SERVER]);
	sides[SERVER].listener->local =
		(struct ip_endpoint){ cable.ends[SERVER].host.self.v4, 7000 };
	assert_int_equal(iwcm_call(sides[SERVER].listener, IWCM_DO_LISTEN,
				   &(struct iwcm_params){ .backlog = backlog }),
			 0);
}

static int call(int side, enum iwcm_input input, size_t private_len)
{
	struct iwcm_params params = { data, private_len, 2, 2, sides[side].qp->attributes.number };
	int err = iwcm_call(sides[side].id, input, &params);

	run(SEC);
	return err;
}

static int dial(uint16_t from_port, size_t private_len)
{
	if (sides[CLIENT].id)
		iwcm_call(sides[CLIENT].id, IWCM_DO_DESTROY, NULL);
	sides[CLIENT].id = iwcm_create_id(&sides[CLIENT].device.cm, &sides[CLIENT]);
	sides[CLIENT].id->local.port = from_port;
	sides[CLIENT].id->remote = sides[SERVER].listener->local;
	return call(CLIENT, IWCM_DO_CONNECT, private_len);
}

static void tear_down(void)
{
	iwcm_call(sides[SERVER].listener, IWCM_DO_DESTROY, NULL);
	for (int i = CLIENT; i <= SERVER; i++) {
		if (sides[i].id)
			iwcm_call(sides[i].id, IWCM_DO_DESTROY, NULL);
		mpa_destroy_qp(&sides[i].device, sides[i].qp);
	}
	run(100 * SEC);
	for (int i = CLIENT; i <= SERVER; i++) {
		assert_int_equal(iwcm_verdict(&sides[i].device.cm), IWCM_KEPT);
		assert_true(!sides[i].device.endpoints && !sides[i].device.qps);
		text_free(&sides[i].private_data);
		text_free(&sides[i].received);
	}
	cable_free(&cable);
}

static void assert_holds_data(const struct text *text, size_t len)
{
	assert_int_equal(text->len, len);
	assert_memory_equal(text_str(text), data, len);
}

/* The responder posts first, and has to hold its Send back until it has heard an FPDU. */
static void connect_and_exchange(size_t private_len)
{
	assert_int_equal(dial(5000, private_len), 0);
	assert_int_equal(call(SERVER, IWCM_DO_ACCEPT, private_len), 0);
	for (int i = SERVER; i >= CLIENT; i--) {
		assert_int_equal(mpa_post_send(sides[i].qp, data, sizeof(data)), 0);
		run(SEC);
	}
	for (int i = CLIENT; i <= SERVER; i++) {
		assert_int_equal(sides[i].status, 0);
		assert_holds_data(&sides[i].private_data, private_len);
		assert_holds_data(&sides[i].received, sizeof(data));
	}
}

static void every_mix_of_settings_connects_carries_data_and_closes(void **state)
{
	for (unsigned int mix = 0; mix < 256; mix++) {
		set_up(0);
		for (int i = CLIENT; i <= SERVER; i++) {
			struct mpa_settings *settings = &sides[i].device.settings;
			unsigned int bits = mix >> 4 * i;

			settings->enhanced = bits & 1;
			settings->peer_to_peer = bits & 2;
			settings->crc = bits & 4;
			settings->markers = bits & 8;
		}
		connect_and_exchange(mix % 3 * (mix & 1 ? 254 : 256));
		assert_int_equal(sides[CLIENT].device.endpoints->stream.peers.enhanced,
				 (mix & 0x11) == 0x11);
		assert_int_equal(call(mix % 2, IWCM_DO_DISCONNECT, 0), 0);
		assert_true(sides[CLIENT].events[IWCM_ON_CLOSE] == 1 &&
			    sides[SERVER].events[IWCM_ON_CLOSE] == 1);
		tear_down();
	}
}

static void any_common_rtr_type_serves_and_none_ends_both_sides(void **state)
{
	for (unsigned int offered = 1; offered <= MPA_RTR_ANY; offered++) {
		for (unsigned int taken = 1; taken <= MPA_RTR_ANY; taken++) {
			set_up(0);
			sides[CLIENT].device.settings.rtr = offered;
			sides[SERVER].device.settings.rtr = taken;
			if (offered & taken) {
				connect_and_exchange(0);
			} else {
				assert_int_equal(dial(5000, 0) | call(SERVER, IWCM_DO_ACCEPT, 0),
						 0);
				assert_int_equal(sides[CLIENT].status, -EPROTO);
				assert_int_equal(sides[SERVER].status, -ECONNREFUSED);
			}
			tear_down();
		}
	}
}

static void too_much_private_data_and_an_old_peer_without_fall_back_fail(void **state)
{
	set_up(0);
	assert_int_equal(dial(5000, 509), -EINVAL);
	sides[SERVER].device.settings.enhanced = false;
	sides[CLIENT].device.settings.fall_back = false;
	assert_int_equal(dial(5001, 0), 0);
	assert_int_equal(sides[CLIENT].status, -ECONNRESET);
	assert_null(sides[SERVER].id);
	tear_down();
}

static void a_full_backlog_refuses_until_a_request_is_decided(void **state)
{
	set_up(1);
	assert_int_equal(dial(5000, 0) | dial(5001, 0), 0);
	assert_int_equal(sides[SERVER].events[IWCM_ON_CONNECT_REQUEST], 1);
	assert_int_equal(sides[CLIENT].status, -ECONNRESET);
	assert_int_equal(call(SERVER, IWCM_DO_ACCEPT, 0), -ECONNRESET);
	iwcm_call(sides[SERVER].id, IWCM_DO_DESTROY, NULL);
	assert_int_equal(dial(5002, 0), 0);
	assert_int_equal(sides[SERVER].events[IWCM_ON_CONNECT_REQUEST], 2);
	tear_down();
}

static void an_orderly_close_waits_for_the_peer_and_an_abrupt_one_does_not(void **state)
{
	for (int abrupt = 0; abrupt < 2; abrupt++) {
		set_up(0);
		connect_and_exchange(0);
		cable.loss_percent = 100;
		assert_int_equal(
			call(CLIENT, abrupt ? IWCM_DO_DISCONNECT_ABRUPTLY : IWCM_DO_DISCONNECT, 0),
			0);
		assert_int_equal(sides[CLIENT].events[IWCM_ON_CLOSE], abrupt);
		assert_int_equal(sides[CLIENT].qp->attributes.state, abrupt ? QP_ERROR : QP_SQD);
		run(10 * SEC);
		assert_int_equal(sides[CLIENT].events[IWCM_ON_CLOSE], 1);
		tear_down();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_mix_of_settings_connects_carries_data_and_closes),
		cmocka_unit_test(any_common_rtr_type_serves_and_none_ends_both_sides),
		cmocka_unit_test(too_much_private_data_and_an_old_peer_without_fall_back_fail),
		cmocka_unit_test(a_full_backlog_refuses_until_a_request_is_decided),
		cmocka_unit_test(an_orderly_close_waits_for_the_peer_and_an_abrupt_one_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
