// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "targets/machine.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "targets/shortcut.h"

/* Each id's retries, and its TimeWait. */
#define MOST_FINAL_TIMERS (20 * INPUT_MAX_STEPS)

const char *__asan_default_options(void);

/*
 * An input frees far less than this, and nothing outlives it. A failure shows again with whole
 * stacks under ASAN_OPTIONS=malloc_context_size=30.
 */
const char *__asan_default_options(void)
{
	return "quarantine_size_mb=1:thread_local_quarantine_size_kb=64:malloc_context_size=2";
}

static _Noreturn void fail(const struct machine *machine, const char *what, const char *detail)
{
	struct text scenario = { 0 };

	input_print_header(&scenario, machine->input);
	input_print_steps(&scenario, machine->input);
	fprintf(stderr, "%s: %s\n%s", what, detail, text_str(&scenario));
	abort();
}

static void on_broken_rule(void *machine, enum rule_id rule, const char *detail)
{
	if (rule_get(rule)->level == RULE_MUST)
		fail(machine, rule_get(rule)->id, detail);
}

struct ip_addr machine_address(const struct machine_conn *conn, uint64_t number)
{
	struct ip_addr address =
		number == ADDRESS_OF_TESTER ? conn->wire->ib.self.gid : conn->wire->ib.peer.gid;

	if (number >= FIRST_FIXED_ADDRESS)
		ip_addr_parse(&address, input_fixed_address(number));
	return address;
}

void machine_set_field(const struct machine_conn *conn, struct wire_msg *msg, int field,
		       const struct setting *setting)
{
	struct ip_addr address;

	if (setting->parameter->key.kind == VALUE_BYTES) {
		wire_set_bytes(msg, field, setting->bytes, setting->len);
	} else if (setting->parameter->key.kind == VALUE_ADDRESS) {
		address = machine_address(conn, setting->number);
		wire_set_address(msg, field, &address);
	} else {
		wire_set(msg, field, setting->number);
	}
}

/* In two passes, as a scenario's are. Returns whether a length was among them. */
static bool set_fields(const struct machine_conn *conn, const struct input_step *step,
		       struct wire_msg *msg, bool named[WIRE_FIELD_COUNT], bool first_pass)
{
	bool derived = false;

	for (const struct setting *setting = step->settings; setting < step->settings + step->count;
	     setting++) {
		int field = setting->parameter->field;

		if (setting->parameter->role != PARAMETER_KEY ||
		    (first_pass && setting->parameter->key.kind == VALUE_BYTES))
			continue;
		if (wire_field(field)->when != WIRE_WHEN_ALWAYS)
			field = wire_field_in(msg, setting->parameter->key.name);
		if (field < 0)
			continue;
		named[field] = true;
		derived |= wire_field(field)->derived;
		machine_set_field(conn, msg, field, setting);
	}
	return derived;
}

static void aim(struct machine *machine)
{
	const struct machine_conn *conn = machine->acting;

	tester_aim(conn->wire, conn->listener_port ? conn->listener_port : machine->latest_port);
}

static void settle(struct machine *machine)
{
	shortcut_run();
	machine_take_events(machine);
}

static void open_tcp(struct machine *machine, const struct input_step *step)
{
	aim(machine);
	tester_open_tcp(machine->acting->wire);
	settle(machine);
}

static void flush(struct machine *machine, const struct input_step *step)
{
	const struct setting *amount = input_option(step, PARAMETER_AMOUNT),
			     *split = input_option(step, PARAMETER_SPLIT);
	struct tester_conn *wire = machine->acting->wire;

	while (split && split->number && wire->unsent.len > split->number) {
		tester_flush(wire, split->number);
		settle(machine);
	}
	tester_flush(wire, amount ? amount->number : SIZE_MAX);
}

static void send(struct machine *machine, const struct input_step *step)
{
	const struct setting *truncate = input_option(step, PARAMETER_TRUNCATE);
	struct machine_conn *conn = machine->acting;
	enum wire_type type = step->operation->type;
	bool named[WIRE_FIELD_COUNT] = { 0 };
	struct wire_msg msg;

	if (type == WIRE_REQ || type == WIRE_SIDR_REQ)
		aim(machine);
	if (machine->tester.protocol == WIRE_IWARP && !conn->wire->tcp && !conn->wire->expects_syn)
		open_tcp(machine, step);
	if (!input_option(step, PARAMETER_AGAIN))
		tester_fill(conn->wire, type, &msg);
	else if (conn->last_sent[type] && conn->last_sent[type]->type == type)
		msg = *conn->last_sent[type];
	else
		return;
	if (step->count) {
		set_fields(conn, step, &msg, named, true);
		tester_reconcile(conn->wire, &msg, named);
		if (!set_fields(conn, step, &msg, named, false))
			wire_seal(&msg);
	}
	conn->last_sent[type] =
		tester_send(conn->wire, &msg, truncate ? truncate->number : SIZE_MAX);
	if (!input_option(step, PARAMETER_HOLD))
		flush(machine, step);
}

static void refuse(struct machine *machine, const struct input_step *step)
{
	tester_answer_syns(machine->acting->wire, NET_REFUSE_SYN);
}

static bool fire_next_timer(struct machine *machine)
{
	nsec_t deadline = rdmacm_deadline(&machine->cm);

	if (deadline == NEVER)
		return false;
	machine->host.now = MAX(machine->host.now, deadline);
	rdmacm_tick(&machine->cm);
	settle(machine);
	return true;
}

/* Time costs nothing here, so each four milliseconds of a wait stand for one more timer. */
static void wait(struct machine *machine, const struct input_step *step)
{
	const struct setting *amount = input_option(step, PARAMETER_AMOUNT);

	for (uint64_t left = 1 + (amount ? amount->number / 4 : 0);
	     left && fire_next_timer(machine); left--)
		;
}

static void fresh(struct machine *machine, const struct input_step *step)
{
	struct machine_conn *conn = machine->acting;

	*conn = (struct machine_conn){ .listener = conn->listener,
				       .listener_port = conn->listener_port };
}

static void run_step(struct machine *machine, const struct input_step *step)
{
	static void (*const acts[])(struct machine *, const struct input_step *) = {
		[OPERATION_SEND] = send,     [OPERATION_CALL] = machine_call,
		[OPERATION_OPEN] = open_tcp, [OPERATION_REFUSE] = refuse,
		[OPERATION_FLUSH] = flush,   [OPERATION_WAIT] = wait,
		[OPERATION_FRESH] = fresh,
	};

	machine->acting = &machine->conns[step->conn];
	if (!machine->acting->wire)
		machine->acting->wire = tester_new_conn(&machine->tester, machine->input->ipv6);
	acts[step->operation->kind](machine, step);
	settle(machine);
}

static void tear_down(struct machine *machine)
{
	const struct rdmacm *cm = &machine->cm;

	tester_hang_up(&machine->tester);
	machine_destroy_all(machine);
	settle(machine);
	for (int timers = 0; fire_next_timer(machine); timers++)
		if (timers == MOST_FINAL_TIMERS)
			fail(machine, "hang", "the timers never end");
	if (cm->ids || cm->ib.ids || cm->iw.endpoints || cm->iw.qps)
		fail(machine, "leak", "something has outlived its id and all timers");
	if (iwcm_verdict(&machine->cm.iw.cm) != IWCM_KEPT)
		fail(machine, "iw_cm", "the provider has broken its contract");
}

void machine_play(enum wire_protocol protocol, const uint8_t *bytes, size_t len)
{
	static struct input input;
	struct target target = target_on_own_segment("", protocol);
	struct machine machine = { .input = &input, .host.self = target.device };

	if (input_decode(&input, bytes, len) ||
	    (input.dialect == DIALECT_IWARP) != (protocol == WIRE_IWARP))
		return;
	target_init_tester(&target, &machine.tester, 1);
	machine.tester.sink = (struct rule_sink){ on_broken_rule, &machine };
	machine.tester.fuzzing = true;
	machine.latest_port = tester_new_port(&machine.tester);
	rdmacm_init(&machine.cm, &machine.host, protocol, 2);
	rdmacm_take_mads(&machine.cm);
	machine_start_application(&machine);
	shortcut_join(&machine.tester.host, &machine.host);

	for (size_t i = 0; i < input.count; i++)
		run_step(&machine, &input.steps[i]);
	tear_down(&machine);
	rdmacm_free(&machine.cm);
	tester_free(&machine.tester);
}
