// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "rdmacm/table.h"

#define IN(state) BIT(RDMACM_IN_##state)
#define FROM(first, last) (2 * IN(last) - IN(first))
#define UNCONNECTED FROM(IDLE, ROUTE_RESOLVED)
#define ALIVE FROM(IDLE, FAILED)
#define ATTEMPTING FROM(CONNECTING, ACCEPTED)
#define ANY FROM(IDLE, REMOVED)

#define SAME RDMACM_SAME_STATE
#define REFUSED RDMACM_REFUSED
#define TO(state) RDMACM_IN_##state
#define PROMISED(states, call, next)               \
	{                                          \
		states, RDMACM_##call, next, false \
	}
#define OPEN(states, call, next)                  \
	{                                         \
		states, RDMACM_##call, next, true \
	}
#define EVENT(states, event, next)                             \
	{                                                      \
		states, RDMACM_ON(RDMACM_##event), next, false \
	}

/* The first row that fits counts. The protocol below may still refuse a call that has one. */
static const struct rdmacm_transition transitions[] = {
	PROMISED(IN(IDLE), BIND_ADDR, TO(BOUND)),
	PROMISED(FROM(IDLE, BOUND), RESOLVE_ADDR, TO(ADDR_QUERY)),
	EVENT(IN(ADDR_QUERY), ADDR_RESOLVED, TO(ADDR_RESOLVED)),
	EVENT(IN(ADDR_QUERY), ADDR_ERROR, TO(BOUND)),
	PROMISED(IN(ADDR_RESOLVED), RESOLVE_ROUTE, TO(ROUTE_QUERY)),
	PROMISED(IN(ADDR_RESOLVED), SET_PATH, TO(ROUTE_QUERY)),
	EVENT(IN(ROUTE_QUERY), ROUTE_RESOLVED, TO(ROUTE_RESOLVED)),
	PROMISED(IN(IDLE), RESOLVE_AT_ONCE, TO(ROUTE_RESOLVED)),

	PROMISED(IN(IDLE), LISTEN, TO(LISTEN)),
	PROMISED(IN(BOUND), RDMA_LISTEN, TO(LISTEN)),
	OPEN(IN(IDLE), RDMA_LISTEN, TO(LISTEN)),
	EVENT(IN(IDLE), CONNECT_REQUEST, TO(REQUESTED)),
	PROMISED(IN(REQUESTED), ACCEPT, TO(ACCEPTED)),
	PROMISED(IN(REQUESTED), REJECT, TO(FAILED)),
	PROMISED(IN(ACCEPTED), NOTIFY, SAME),

	PROMISED(IN(IDLE), CONNECT, TO(CONNECTING)),
	PROMISED(IN(ROUTE_RESOLVED), RDMA_CONNECT, TO(CONNECTING)),
	EVENT(IN(CONNECTING), CONNECT_RESPONSE, TO(RESPONDED)),
	PROMISED(IN(RESPONDED), ESTABLISH, TO(ESTABLISHED)),
	OPEN(ATTEMPTING, REJECT, TO(FAILED)),
	EVENT(ATTEMPTING, ESTABLISHED, TO(ESTABLISHED)),
	EVENT(FROM(CONNECTING, DISCONNECTED), REJECTED, TO(FAILED)),
	EVENT(ATTEMPTING, UNREACHABLE, TO(FAILED)),
	EVENT(ATTEMPTING, CONNECT_ERROR, TO(FAILED)),
	/* Linux gives an attempt up when an accept fails. */
	OPEN(ATTEMPTING, ACCEPT, REFUSED),
	OPEN(ATTEMPTING, ESTABLISH, REFUSED),
	OPEN(FROM(LISTEN, FAILED), NOTIFY, REFUSED),

	PROMISED(IN(ESTABLISHED), DISCONNECT, TO(DISCONNECTING)),
	PROMISED(IN(DISCONNECTED), DISCONNECT, SAME),
	OPEN(IN(LISTEN) | IN(CONNECTING) | IN(REQUESTED), DISCONNECT, REFUSED),
	OPEN(FROM(LISTEN, FAILED), DISCONNECT, SAME),
	EVENT(FROM(CONNECTING, DISCONNECTING), DISCONNECTED, TO(DISCONNECTED)),
	EVENT(ALIVE, DEVICE_REMOVAL, TO(REMOVED)),

	PROMISED(FROM(IDLE, ADDR_RESOLVED), SET_TOS, SAME),
	OPEN(ALIVE, SET_TOS, SAME),
	PROMISED(IN(IDLE), SET_REUSEADDR, SAME),
	OPEN(ALIVE & ~IN(LISTEN), SET_REUSEADDR, SAME),
	OPEN(IN(LISTEN), SET_REUSEADDR, REFUSED),
	PROMISED(IN(IDLE), CLEAR_REUSEADDR, SAME),
	OPEN(ALIVE, CLEAR_REUSEADDR, REFUSED),
	PROMISED(IN(IDLE), SET_AFONLY, SAME),
	OPEN(IN(BOUND), SET_AFONLY, SAME),
	OPEN(ALIVE, SET_AFONLY, REFUSED),
	PROMISED(UNCONNECTED | IN(REQUESTED), SET_ACK_TIMEOUT, SAME),
	OPEN(ALIVE, SET_ACK_TIMEOUT, SAME),

	PROMISED(IN(BOUND) | IN(ADDR_RESOLVED), JOIN_MULTICAST, SAME),
	OPEN(ALIVE & ~IN(IDLE), JOIN_MULTICAST, REFUSED),
	PROMISED(ALIVE, LEAVE_MULTICAST, SAME),
	PROMISED(FROM(BOUND, ROUTE_RESOLVED) | IN(REQUESTED), CREATE_QP, SAME),
	OPEN(ALIVE & ~IN(IDLE), CREATE_QP, REFUSED),
	PROMISED(ANY, DESTROY_QP, SAME),
	PROMISED(ALIVE, POST_SEND, SAME),
	PROMISED(ALIVE, QUERY, SAME),
	PROMISED(ALIVE, RESOLVE_ADDRINFO, SAME),
	PROMISED(ALIVE, WRITE_EVENT, SAME),
	OPEN(IN(REMOVED), QUERY, REFUSED),
};

const struct rdmacm_transition *rdmacm_transition_find(enum rdmacm_state state, int input)
{
	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++)
		if (transitions[i].states & BIT(state) && transitions[i].input == input)
			return &transitions[i];
	return NULL;
}

enum rdmacm_state rdmacm_next_state(enum rdmacm_state state, int input)
{
	const struct rdmacm_transition *row = rdmacm_transition_find(state, input);

	return row && row->next < RDMACM_STATE_COUNT ? row->next : state;
}

const char *rdmacm_state_name(enum rdmacm_state state)
{
	static const char *const names[RDMACM_STATE_COUNT] = {
		"Idle",		 "Bound",	   "Address query", "Address resolved",
		"Route query",	 "Route resolved", "Listening",	    "Connecting",
		"Responded",	 "Requested",	   "Accepted",	    "Established",
		"Disconnecting", "Disconnected",   "Failed",	    "Removed",
	};

	return names[state];
}

const char *rdmacm_call_name(enum rdmacm_call call)
{
	static const char *const names[RDMACM_CALL_COUNT] = {
		"listen",	   "connect",	       "accept",	  "reject",
		"establish",	   "notify",	       "disconnect",	  "post_send",
		"bind_addr",	   "resolve_addr",     "resolve_route",	  "create_ep",
		"rdma_listen",	   "rdma_connect",     "set_tos",	  "set_reuseaddr",
		"clear_reuseaddr", "set_afonly",       "set_ack_timeout", "set_path",
		"create_qp",	   "destroy_qp",       "join_multicast",  "leave_multicast",
		"query",	   "resolve_addrinfo", "write_cm_event",
	};

	return names[call];
}

const char *rdmacm_event_name(enum rdmacm_event_type type)
{
	static const char *const names[RDMACM_EVENT_COUNT] = {
		"connect_request", "connect_response",	"connect_error",  "unreachable",
		"rejected",	   "established",	"disconnected",	  "timewait_exit",
		"device_removal",  "received",		"addr_resolved",  "addr_error",
		"route_resolved",  "route_error",	"multicast_join", "multicast_error",
		"addr_change",	   "addrinfo_resolved", "addrinfo_error", "user",
	};

	return names[type];
}
