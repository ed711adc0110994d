// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "input/seeds.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "script/evaluate.h"

#define POOL_SIZE ((size_t)INPUT_MAX_STEPS * INPUT_MAX_SETTINGS * WIRE_MAX_SIZE)
/* The rest of a scenario that is too long for one input starts with this many of its steps. */
#define STEPS_TO_A_STATE 5

struct walk {
	struct input input;
	struct value *variables;
	struct record *labels; /* none is ever set */
	uint8_t *pool;
	size_t pool_used, pool_kept;
	size_t kept; /* the steps that come from the seed before */
	input_sink *sink;
	void *owner;
};

static bool creates_id(const struct operation *operation)
{
	return operation->call && call_creates_id(operation->call->subject);
}

static void give_seed(struct walk *walk)
{
	if (walk->input.count > walk->kept)
		walk->sink(walk->owner, &walk->input);
}

/* What follows starts with the last listener. Its settings hold no bytes, so the pool is free. */
static void finish_seed(struct walk *walk)
{
	struct input *input = &walk->input;

	give_seed(walk);
	walk->kept = walk->pool_used = 0;
	for (size_t i = 0; i < input->count; i++) {
		if (operation_creates_listener(input->steps[i].operation)) {
			input->steps[0] = input->steps[i];
			walk->kept = 1;
		}
	}
	input->count = walk->kept;
}

/* Whether the steps so far tell the whole life of one id, and @operation starts another. */
static bool starts_over(const struct input *input, const struct step *from,
			const struct operation *operation)
{
	const struct input_step *last = &input->steps[MAX(input->count, 1) - 1];
	bool is_request = operation->kind == OPERATION_SEND && !from->again &&
			  from->model == NO_NAME && strstr(operation->name, "REQ") &&
			  operation->type != WIRE_DREQ;

	if (!input->count || !same_name(last->operation->name, "destroy"))
		return false;
	for (const struct input_step *step = input->steps; step < last; step++)
		if (step->conn != last->conn && !operation_creates_listener(step->operation))
			return false;
	return is_request || creates_id(operation);
}

static void make_room(struct walk *walk, const struct step *from, const struct operation *operation)
{
	struct input *input = &walk->input;

	if (starts_over(input, from, operation))
		finish_seed(walk);
	if (walk->kept == 1 && input->count == 1 && creates_id(operation))
		input->count = walk->kept = 0;
	if (input->count == STEPS_TO_A_STATE)
		walk->pool_kept = walk->pool_used;
	if (input->count == INPUT_MAX_STEPS) {
		give_seed(walk);
		input->count = walk->kept = STEPS_TO_A_STATE;
		walk->pool_used = walk->pool_kept;
	}
}

/* An address that inputs lack becomes the wildcard of its family. */
static uint64_t address_number(const struct value *value)
{
	struct ip_addr address = value_address(value), fixed;

	for (uint64_t number = FIRST_FIXED_ADDRESS; number < ADDRESS_COUNT; number++)
		if (!ip_addr_parse(&fixed, input_fixed_address(number)) &&
		    ip_addr_equal(&fixed, &address))
			return number;
	return FIRST_FIXED_ADDRESS + ip_addr_is_v4(&address);
}

/* A value that only a run could tell is left to the reference. */
static void take_value(struct walk *walk, struct input_step *step, const char *name,
		       const struct expression *expression)
{
	struct setting setting = { .parameter = parameter_find(step->operation, name_code(name)),
				   .bytes = walk->pool + walk->pool_used };
	struct error ignored;
	struct value value;

	if (!setting.parameter || !expression)
		return;
	if (expression->form == EXPR_FIELD && expression->kind == VALUE_ADDRESS &&
	    expression->name <= LABEL_TESTER) {
		setting.number =
			expression->name == LABEL_TESTER ? ADDRESS_OF_TESTER : ADDRESS_OF_DEVICE;
		input_set(step, setting);
	} else if (!evaluate(expression, &(struct scope){ walk->labels, walk->variables }, &value,
			     &ignored) &&
		   step->count < INPUT_MAX_SETTINGS) {
		setting.number = value.kind == VALUE_ADDRESS ? address_number(&value)
							     : (uint64_t)value.number;
		setting.len = value.kind == VALUE_BYTES ? value.len : 0;
		memcpy(walk->pool + walk->pool_used, value.bytes, setting.len);
		walk->pool_used += setting.len;
		input_set(step, setting);
	}
}

static void add_step(struct walk *walk, const struct step *from, const char *name)
{
	static const struct expression set = { .number = 1 };
	const struct operation *operation = operation_find(walk->input.dialect, name_code(name));
	struct input_step *step;

	if (!operation)
		return;
	make_room(walk, from, operation);
	step = &walk->input.steps[walk->input.count++];
	*step = (struct input_step){ operation, (size_t)from->conn % INPUT_CONNS };
	for (const struct term *term = from->values; term; term = term->next)
		take_value(walk, step, term->field, term->choices);
	take_value(walk, step, "again", from->again || from->model != NO_NAME ? &set : NULL);
	take_value(walk, step, "hold", from->hold ? &set : NULL);
	take_value(walk, step, "split", from->split);
	take_value(walk, step, "truncate", from->truncate);
	take_value(walk, step, "amount", from->amount);
}

static void walk_steps(struct walk *walk, const struct step *step);

/* The first and the last round are enough to start from. */
static void walk_loop(struct walk *walk, const struct step *step)
{
	struct error ignored;

	for (const struct expression *item = step->amount; item; item = item->next)
		if ((item == step->amount || !item->next) &&
		    !evaluate(item, &(struct scope){ walk->labels, walk->variables },
			      &walk->variables[step->variable], &ignored))
			walk_steps(walk, step->blocks->steps);
}

static void walk_steps(struct walk *walk, const struct step *step)
{
	for (; step; step = step->next) {
		if (step->kind == STEP_SEND)
			add_step(walk, step, wire_type_name(step->action));
		else if (step->kind == STEP_CALL)
			add_step(walk, step, step->call->name);
		else if (step->kind == STEP_FLUSH)
			add_step(walk, step, "flush");
		else if (step->kind == STEP_TCP && step->action == TCP_STEP_OPEN)
			add_step(walk, step, "open");
		else if (step->kind == STEP_NETWORK || step->kind == STEP_NEIGHBOUR)
			add_step(walk, step, network_step_name(step->kind, step->action));
		else if (step->kind == STEP_RC_SEND)
			add_step(walk, step, RC_SEND_STEP);
		else if (step->kind == STEP_FRESH || step->kind == STEP_TEARDOWN)
			finish_seed(walk);
		else if (step->kind == STEP_FOR)
			walk_loop(walk, step);
		else if (step->blocks && step->kind != STEP_OUTCOME)
			walk_steps(walk, step->blocks->steps);
	}
}

void input_seeds(const struct scenario *scenario, enum dialect dialect, input_sink *sink,
		 void *owner)
{
	struct walk *walk = alloc_zeroed(sizeof(*walk));

	walk->input.dialect = dialect;
	walk->input.ipv6 = scenario->ipv6;
	walk->variables = alloc_zeroed(scenario->variable_count * sizeof(*walk->variables));
	walk->labels = alloc_zeroed(scenario->label_count * sizeof(*walk->labels));
	walk->pool = alloc_zeroed(POOL_SIZE);
	walk->sink = sink;
	walk->owner = owner;
	walk_steps(walk, scenario->body.steps);
	finish_seed(walk);
	free(walk->variables);
	free(walk->labels);
	free(walk->pool);
	free(walk);
}
