/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* An input against the reference, in process: messages, calls and timers, judged by the monitor. */

#include "input/input.h"
#include "tester/tester.h"

struct machine_conn {
	struct tester_conn *wire;
	void *id, *listener; /* of the dialect's level */
	uint16_t listener_port;
	const struct wire_msg *last_sent[WIRE_TYPE_COUNT];
};

struct machine {
	const struct input *input;
	struct tester tester;
	struct net_host host;
	struct rdmacm cm;
	struct machine_conn conns[INPUT_CONNS], *acting;
	uint16_t latest_port;
};

/* Aborts on a finding, after printing the input as a scenario. Ignores another protocol's input. */
void machine_play(enum wire_protocol protocol, const uint8_t *bytes, size_t len);

/* Between machine.c and machine_calls.c. */
struct ip_addr machine_address(const struct machine_conn *conn, uint64_t number);
void machine_set_field(const struct machine_conn *conn, struct wire_msg *msg, int field,
		       const struct setting *setting);
void machine_start_application(struct machine *machine);
void machine_call(struct machine *machine, const struct input_step *step);
void machine_take_events(struct machine *machine);
void machine_destroy_all(struct machine *machine);
