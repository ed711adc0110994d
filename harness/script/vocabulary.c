// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/vocabulary.h"

#include <errno.h>

#include "script/key_types.h"

_Static_assert(EVENT_TYPE_COUNT < 64, "a set of event types fits its mask");

#define ERRORS(X)                                                                                \
	X(EPERM), X(ENOENT), X(EIO), X(EBADF), X(EAGAIN), X(ENOMEM), X(EACCES), X(EBUSY),        \
		X(ENODEV), X(EINVAL), X(EPIPE), X(EPROTO), X(EMSGSIZE), X(EOPNOTSUPP),           \
		X(EADDRINUSE), X(EADDRNOTAVAIL), X(ENETUNREACH), X(ECONNABORTED), X(ECONNRESET), \
		X(EISCONN), X(ENOTCONN), X(ETIMEDOUT), X(ECONNREFUSED), X(EHOSTUNREACH)
#define POSITIVE(error)       \
	{                     \
#error, error \
	}
#define NEGATIVE(error)                          \
	{                                        \
		"-" #error, (uint64_t) - (error) \
	}

static const struct wire_symbol errors[] = { ERRORS(POSITIVE), { 0 } };
static const struct wire_symbol statuses[] = { ERRORS(NEGATIVE), { 0 } };

static const struct wire_symbol qp_states[] = {
	{ "reset", QP_RESET }, { "init", QP_INIT }, { "rtr", QP_RTR },	   { "rts", QP_RTS },
	{ "sqd", QP_SQD },     { "sqe", QP_SQE },   { "error", QP_ERROR }, { 0 },
};

#define TAKES KEYS
#define GIVES(...) KEYS(KEY(error, NUMBER, NAMES(errors)) __VA_ARGS__)
#define ANY_TARGET 0
#define NEEDS(capability) BIT(CAPABILITY_##capability)
#define ROW(name, command, subject, ...) { #name, #command, CALL_##subject, __VA_ARGS__ },

static const struct call rdmacm_calls[] = {
#define RDMACM_CALL ROW
#include "agent/calls.def"
	{ 0 },
};

static const struct call libibcm_calls[] = {
#define LIBIBCM_CALL ROW
#include "agent/calls.def"
	{ 0 },
};

/* clang-format off */
const struct api rdmacm_api = {
	CAPABILITY_RDMACM, rdmacm_calls,
	KEYS(KEY(status, NUMBER, NAMES(statuses)) PRIVATE_KEY KEY(responder_resources, NUMBER)
	     KEY(initiator_depth, NUMBER) KEY(peer_port, NUMBER)
	     KEY(payload, BYTES(LINE_MAX_DATA))),
	EVENT(FIRST_IBCM_EVENT) - 1,
};

const struct api libibcm_api = {
	CAPABILITY_LIBIBCM, libibcm_calls,
	KEYS(KEY(reason, BITS(16), NAMES(wire_reasons)) STATUS_KEY KEY(service_timeout, BITS(5))
	     OFFER_KEYS KEY(ca_guid, ID) KEY(qkey, BITS(32), HEXADECIMAL)
	     KEY(transport, BITS(2), NAMES(wire_transports)) KEY(local_cm_timeout, NUMBER)
	     KEY(remote_cm_timeout, NUMBER) KEY(retry_count, NUMBER) KEY(failover, NUMBER)
	     KEY(target_ack_delay, NUMBER) KEY(mtu, NUMBER) KEY(remote_gid, ADDRESS)
	     KEY(flow_label, ID) KEY(traffic_class, NUMBER) KEY(ack_timeout, NUMBER)
	     KEY(local_gid, ADDRESS) KEY(sl, NUMBER) KEY(rate, NUMBER) KEY(pkey, ID)
	     KEY(ari, BYTES(255), PADDED) INFO_KEY),
	/* Both levels have a timewait_exit. */
	((EVENT(EVENT_TYPE_COUNT) - EVENT(FIRST_IBCM_EVENT)) ^ IBCM_EVENT(IBCM_TIMEWAIT_EXIT)) |
		EVENT(RDMACM_TIMEWAIT_EXIT),
};

const struct key device_keys[] = {
	KEY(address, ADDRESS) KEY(port, BITS(16)) KEY(guid, ID) KEY(max_ird, NUMBER)
	KEY(max_ord, NUMBER) { 0 }
};
const struct key tester_keys[] = { KEY(address, ADDRESS) KEY(port, BITS(16)) KEY(guid, ID) { 0 } };
const struct key resource_keys[] = { KEY(cm_id, NUMBER) KEY(qp, NUMBER) { 0 } };
const struct key tally_keys[] = {
	KEY(requests, NUMBER) KEY(established, NUMBER) KEY(rejected, NUMBER) KEY(failed, NUMBER)
	KEY(disconnected, NUMBER) KEY(peer_requests, NUMBER) KEY(peer_established, NUMBER)
	KEY(peer_rejected, NUMBER) KEY(peer_failed, NUMBER) KEY(peer_disconnected, NUMBER)
	KEY(repeats, NUMBER) { 0 }
};
/* clang-format on */

const char *event_type_name(int type)
{
	return type < FIRST_IBCM_EVENT ? rdmacm_event_name(type)
				       : agent_ibcm_event_name(type - FIRST_IBCM_EVENT);
}

int event_type_find(const char *name)
{
	for (int type = 0; name && type < EVENT_TYPE_COUNT; type++)
		if (!strcmp(event_type_name(type), name))
			return type;
	return -1;
}
