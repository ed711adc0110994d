/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The calls and events that scenarios can name, and the fields of each. */

#include "agent/line.h"
#include "rdmacm/rdmacm.h"
#include "script/value.h"
#include "target/target.h"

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
	CALL_DEVICE, /* neither */
};

struct call {
	const char *name;
	const char *verb; /* in the agent's protocol */
	enum call_subject subject;
	const struct key *arguments, *results;
};

/* Those of enum rdmacm_event_type, then those of enum ibcm_event. */
#define FIRST_IBCM_EVENT (RDMACM_RECEIVED + 1)
#define IBCM_EVENT(event) BIT(FIRST_IBCM_EVENT + (event))
#define EVENT_TYPE_COUNT (FIRST_IBCM_EVENT + AGENT_IBCM_EVENTS)

/* These come with a new id. */
#define EVENT_REQUESTS                                                 \
	(BIT(RDMACM_CONNECT_REQUEST) | IBCM_EVENT(IBCM_REQ_RECEIVED) | \
	 IBCM_EVENT(IBCM_SIDR_REQ_RECEIVED))

/* The level at which a scenario drives the device. */
struct api {
	enum capability capability;
	const struct call *calls; /* ends with a null name */
	const struct key *event_keys;
	uint32_t events; /* BIT() of each type */
};

extern const struct api rdmacm_api, libibcm_api;
extern const struct key device_keys[], tester_keys[], resource_keys[], tally_keys[];

const struct key *key_find(const struct key *keys, const char *name);

/* Describes a field of a message in the same terms. */
struct key key_of_field(enum wire_field_id id);

const char *event_type_name(int type);

/* The first type that has this name, or -1. */
int event_type_find(const char *name);

/* Returns false, with the reason in @why, if @value cannot be given for @key. */
bool key_admits(const struct key *key, const struct value *value, struct text *why);
