/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The calls and events that scenarios can name, and the fields of each. */

#include "script/value.h"

/* A list of these ends with a null name. */
struct key {
	const char *name;
	enum value_kind kind;
	int64_t most; /* the highest number or the greatest length that can be given; 0 for any */
	const struct wire_symbol *symbols;
	const char *fallback; /* what the agent gets if a call leaves it out */
	bool hexadecimal, padded;
};

/* Which of a connection's two ids a call is about. */
enum call_subject {
	CALL_NEW_LISTENER,
	CALL_LISTENER,
	CALL_NEW_CONNECTION,
	CALL_CONNECTION,
};

struct call {
	const char *name;
	const char *verb; /* in the agent's protocol */
	enum call_subject subject;
	const struct key *arguments, *results;
};

#define EVENT_TYPE_COUNT 9

/* Ends with a null name. */
extern const struct call calls[];
extern const struct key event_keys[], device_keys[], tester_keys[], resource_keys[], tally_keys[];

const struct call *call_find(const char *name);
const struct key *key_find(const struct key *keys, const char *name);

/* Describes a field of a message in the same terms. */
struct key key_of_field(enum wire_field_id id);

/* The value of enum rdmacm_event_type that has this name, or -1. */
int event_type_find(const char *name);

/* Returns false, with the reason in @why, if @value cannot be given for @key. */
bool key_admits(const struct key *key, const struct value *value, struct text *why);
