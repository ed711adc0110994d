/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The calls and events that scenarios can name, and the fields of each. */

#include "agent/call.h"
#include "rdmacm/rdmacm.h"
#include "script/key.h"
#include "target/target.h"

/* A row of agent/calls.def. */
struct call {
	const char *name;
	const char *command; /* in the agent's protocol */
	enum call_subject subject;
	uint32_t needs; /* BIT() of each capability */
	const struct key *arguments, *results;
	const char *description;
};

/* A set of event types. */
#define EVENT(type) ((uint64_t)1 << (type))
/* The types are those of enum rdmacm_event_type, then those of enum ibcm_event. */
#define FIRST_IBCM_EVENT RDMACM_EVENT_COUNT
#define IBCM_EVENT(event) EVENT(FIRST_IBCM_EVENT + (event))
#define EVENT_TYPE_COUNT (FIRST_IBCM_EVENT + AGENT_IBCM_EVENTS)

/* These come with a new id. */
#define EVENT_REQUESTS                                                   \
	(EVENT(RDMACM_CONNECT_REQUEST) | IBCM_EVENT(IBCM_REQ_RECEIVED) | \
	 IBCM_EVENT(IBCM_SIDR_REQ_RECEIVED))

/* The level at which a scenario drives the device. */
struct api {
	enum capability capability;
	const struct call *calls; /* ends with a null name */
	const struct key *event_keys;
	uint64_t events; /* EVENT() of each type */
};

extern const struct api rdmacm_api, libibcm_api;
extern const struct key device_keys[], tester_keys[], resource_keys[], tally_keys[];

/* Whether the call makes the device connect to the tester, now or after further calls. */
bool call_aims_at_tester(const struct call *call);

/* The number that 0.1.0 showed in place of this name of an error or a status, or else 0. */
int64_t error_number_of_newer_name(const char *name);

const char *event_type_name(int type);

/* The first type that has this name, or -1. */
int event_type_find(const char *name);
