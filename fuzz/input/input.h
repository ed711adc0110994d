/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A fuzz input: a compact scenario that expects nothing. docs/fuzzing.md has its bytes. */

#include "input/dictionary.h"
#include "script/scenario.h"

#define INPUT_FORMAT 1
#define INPUT_MAX_SIZE 4096
#define INPUT_MAX_STEPS 24
#define INPUT_MAX_SETTINGS 24
#define INPUT_CONNS 4

/* An address is one of these, so that it fits any target. The numbers are stored in inputs. */
enum input_address {
	ADDRESS_OF_TESTER,
	ADDRESS_OF_DEVICE,
	FIRST_FIXED_ADDRESS,
	ADDRESS_COUNT = FIRST_FIXED_ADDRESS + 13,
};

/* Its value fits its parameter. The bytes belong to whoever made the input. */
struct setting {
	const struct parameter *parameter;
	uint64_t number;
	const uint8_t *bytes;
	size_t len;
};

struct input_step {
	const struct operation *operation;
	size_t conn;
	size_t count;
	struct setting settings[INPUT_MAX_SETTINGS];
};

struct input {
	enum dialect dialect;
	bool ipv6;
	size_t count;
	struct input_step steps[INPUT_MAX_STEPS];
};

/*
 * Returns 0, -EBADMSG if the bytes are no input, or -EPROTONOSUPPORT if they are of a later format.
 * What is unknown, cut off or beyond a limit is left out, so that any mutation gives an input.
 * A failure leaves @input as it was.
 */
int input_decode(struct input *input, const uint8_t *bytes, size_t len);

/* Leaves out the steps that do not fit. */
size_t input_encode(const struct input *input, uint8_t *bytes, size_t room);
void input_store(struct text *stored, const struct input *input);

/* Makes the value fit. Replaces an earlier setting of the parameter, and drops one too many. */
void input_set(struct input_step *step, struct setting setting);
void input_unset(struct input_step *step, size_t index);
/* Does nothing to an input that is full. */
void input_insert_step(struct input *input, size_t index, const struct input_step *step);
void input_remove_step(struct input *input, size_t index);
/* Appends a request on a connection that is still unused, if there is one and a listener. */
void input_add_newcomer(struct input *input);
/* Leaves out what the target cannot do, and shortens waits that would take real time. */
void input_restrict(struct input *input, const struct target *target);
bool input_has(const struct input *input, bool (*fits)(const struct operation *operation));

bool input_gives(const struct input_step *step, const struct parameter *parameter);
/* Null if the step has no such setting. */
const struct setting *input_option(const struct input_step *step, enum parameter_role role);

/* The text of an address from FIRST_FIXED_ADDRESS on. */
const char *input_fixed_address(uint64_t number);
