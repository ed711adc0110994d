/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The states of an id as its application sees them, and what each call and event does there. */

#include "base/base.h"

enum rdmacm_event_type {
	RDMACM_CONNECT_REQUEST,
	RDMACM_CONNECT_RESPONSE,
	RDMACM_CONNECT_ERROR,
	RDMACM_UNREACHABLE,
	RDMACM_REJECTED,
	RDMACM_ESTABLISHED,
	RDMACM_DISCONNECTED,
	RDMACM_TIMEWAIT_EXIT,
	RDMACM_DEVICE_REMOVAL,
	RDMACM_RECEIVED, /* a Send arrived on the QP: a completion, in the real API */
	RDMACM_ADDR_RESOLVED,
	RDMACM_ADDR_ERROR,
	RDMACM_ROUTE_RESOLVED,
	RDMACM_ROUTE_ERROR,
	RDMACM_MULTICAST_JOIN,
	RDMACM_MULTICAST_ERROR,
	RDMACM_ADDR_CHANGE,
	RDMACM_ADDRINFO_RESOLVED,
	RDMACM_ADDRINFO_ERROR,
	RDMACM_USER,
	RDMACM_EVENT_COUNT,
};

enum rdmacm_call {
	RDMACM_LISTEN,	/* binds first */
	RDMACM_CONNECT, /* resolves the address and route first, with no event */
	RDMACM_ACCEPT,
	RDMACM_REJECT,
	RDMACM_ESTABLISH,
	RDMACM_NOTIFY,
	RDMACM_DISCONNECT,
	RDMACM_POST_SEND,
	RDMACM_BIND_ADDR,
	RDMACM_RESOLVE_ADDR,
	RDMACM_RESOLVE_ROUTE,
	RDMACM_RESOLVE_AT_ONCE, /* both, with no event */
	RDMACM_RDMA_LISTEN,
	RDMACM_RDMA_CONNECT,
	RDMACM_SET_TOS,
	RDMACM_SET_REUSEADDR,
	RDMACM_CLEAR_REUSEADDR,
	RDMACM_SET_AFONLY,
	RDMACM_SET_ACK_TIMEOUT,
	RDMACM_SET_PATH,
	RDMACM_CREATE_QP,
	RDMACM_DESTROY_QP,
	RDMACM_JOIN_MULTICAST,
	RDMACM_LEAVE_MULTICAST,
	RDMACM_QUERY, /* or any other call that leaves the id as it is */
	RDMACM_RESOLVE_ADDRINFO,
	RDMACM_WRITE_EVENT,
	RDMACM_CALL_COUNT,
};

/* An input is a call, or an event that the id raises. */
#define RDMACM_ON(event) (RDMACM_CALL_COUNT + (int)(event))
#define RDMACM_INPUT_COUNT RDMACM_ON(RDMACM_EVENT_COUNT)

enum rdmacm_state {
	RDMACM_IN_IDLE,
	RDMACM_IN_BOUND,
	RDMACM_IN_ADDR_QUERY,
	RDMACM_IN_ADDR_RESOLVED,
	RDMACM_IN_ROUTE_QUERY,
	RDMACM_IN_ROUTE_RESOLVED,
	RDMACM_IN_LISTEN,
	RDMACM_IN_CONNECTING,
	RDMACM_IN_RESPONDED, /* it has no QP, so the application must establish it */
	RDMACM_IN_REQUESTED,
	RDMACM_IN_ACCEPTED,
	RDMACM_IN_ESTABLISHED,
	RDMACM_IN_DISCONNECTING,
	RDMACM_IN_DISCONNECTED,
	RDMACM_IN_FAILED,
	RDMACM_IN_REMOVED,
	RDMACM_STATE_COUNT,
	RDMACM_SAME_STATE,
	RDMACM_REFUSED,
};

/* A call without a row must be refused. An event without one changes no state. */
struct rdmacm_transition {
	uint32_t states;
	int input;
	enum rdmacm_state next;
	bool is_open; /* the manual pages are silent, so this is only the reference's choice */
};

const struct rdmacm_transition *rdmacm_transition_find(enum rdmacm_state state, int input);
enum rdmacm_state rdmacm_next_state(enum rdmacm_state state, int input);

const char *rdmacm_state_name(enum rdmacm_state state);
const char *rdmacm_call_name(enum rdmacm_call call);
const char *rdmacm_event_name(enum rdmacm_event_type type);
