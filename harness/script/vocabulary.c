// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/vocabulary.h"

#include <errno.h>
#include <inttypes.h>

_Static_assert(EVENT_TYPE_COUNT <= 32, "a set of event types fits its mask");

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

#define NUMBER(text, ...)                                         \
	{                                                         \
		.name = (text), .kind = VALUE_NUMBER, __VA_ARGS__ \
	}
#define COUNT(text) NUMBER(text, .most = 0)
#define ID(text) NUMBER(text, .hexadecimal = true)
#define ADDRESS                                          \
	{                                                \
		.name = "address", .kind = VALUE_ADDRESS \
	}
#define PORT NUMBER("port", .most = UINT16_MAX)
#define ERROR NUMBER("error", .symbols = errors)
#define PRIVATE                                                                               \
	{                                                                                     \
		.name = "private", .kind = VALUE_BYTES, .most = LINE_MAX_DATA, .padded = true \
	}
#define PAYLOAD                                                               \
	{                                                                     \
		.name = "payload", .kind = VALUE_BYTES, .most = LINE_MAX_DATA \
	}
#define OFFER                                                                       \
	PRIVATE, NUMBER("responder_resources", .most = UINT8_MAX, .fallback = "1"), \
		NUMBER("initiator_depth", .most = UINT8_MAX, .fallback = "1"),      \
		NUMBER("rnr_retry_count", .most = 7, .fallback = "7"), NUMBER("qp", .most = 1)

static const struct key none[] = { { 0 } };
static const struct key plain_result[] = { ERROR, { 0 } };
static const struct key listen_keys[] = {
	ADDRESS, PORT, NUMBER("backlog", .most = INT32_MAX), NUMBER("afonly", .most = 1), { 0 }
};
static const struct key accept_keys[] = { OFFER, { 0 } };
static const struct key private_only[] = { PRIVATE, { 0 } };
static const struct key send_keys[] = { PAYLOAD, { 0 } };

static const struct key connect_keys[] = {
	OFFER,
	NUMBER("retry_count", .most = 7, .fallback = "7"),
	NUMBER("ack_timeout", .most = 31),
	{ 0 },
};

static const struct key query_result[] = {
	ERROR,
	NUMBER("state", .symbols = qp_states),
	ID("qpn"),
	ID("peer_qpn"),
	ID("send_psn"),
	ID("receive_psn"),
	COUNT("ird"),
	COUNT("ord"),
	COUNT("flushed"),
	{ 0 },
};

static const struct call rdmacm_calls[] = {
	{ "listen", "listen", CALL_NEW_LISTENER, listen_keys, plain_result },
	{ "unlisten", "destroy", CALL_LISTENER, none, plain_result },
	{ "connect", "connect", CALL_NEW_CONNECTION, connect_keys, plain_result },
	{ "accept", "accept", CALL_CONNECTION, accept_keys, plain_result },
	{ "reject", "reject", CALL_CONNECTION, private_only, plain_result },
	{ "establish", "establish", CALL_CONNECTION, none, plain_result },
	{ "notify", "notify", CALL_CONNECTION, none, plain_result },
	{ "disconnect", "disconnect", CALL_CONNECTION, none, plain_result },
	{ "destroy", "destroy", CALL_CONNECTION, none, plain_result },
	{ "query", "query", CALL_CONNECTION, none, query_result },
	{ "post_send", "post_send", CALL_CONNECTION, send_keys, plain_result },
	{ "replug", "replug", CALL_DEVICE, none, plain_result },
	{ 0 },
};

static const struct key rdmacm_event_keys[] = {
	NUMBER("status", .symbols = statuses),
	PRIVATE,
	COUNT("responder_resources"),
	COUNT("initiator_depth"),
	COUNT("peer_port"),
	PAYLOAD,
	{ 0 },
};

const struct api rdmacm_api = { CAPABILITY_RDMACM, rdmacm_calls, rdmacm_event_keys,
				BIT(FIRST_IBCM_EVENT) - 1 };

#define KEYS(...)            \
	(const struct key[]) \
	{                    \
		__VA_ARGS__, \
		{            \
			0    \
		}            \
	}
#define BITS(text, width, ...) NUMBER(text, .most = ((int64_t)1 << (width)) - 1, __VA_ARGS__)
#define FLAG(text) NUMBER(text, .most = 1)
#define BYTES(text)                                                                    \
	{                                                                              \
		.name = (text), .kind = VALUE_BYTES, .most = UINT8_MAX, .padded = true \
	}
#define QP_NUMBERS BITS("qpn", 24, .hexadecimal = true), BITS("psn", 24, .hexadecimal = true)
#define CM_OFFER                                                              \
	PRIVATE, QP_NUMBERS, BITS("responder_resources", 8, .fallback = "1"), \
		BITS("initiator_depth", 8, .fallback = "1"),                  \
		BITS("rnr_retry_count", 3, .fallback = "7"), FLAG("flow_control"), FLAG("srq")
#define CM_REQUEST                                                        \
	ID("service_id"), BITS("remote_cm_timeout", 5, .fallback = "20"), \
		BITS("max_cm_retries", 4, .fallback = "15")
#define TRANSPORT BITS("transport", 2, .symbols = wire_transports)
#define REASON BITS("reason", 16, .symbols = wire_reasons, .fallback = "28")
#define SERVICE_TIMEOUT BITS("service_timeout", 5, .fallback = "24")
#define STATUS NUMBER("status", .most = UINT8_MAX)
#define QKEY BITS("qkey", 32, .hexadecimal = true)
#define GID(text)                                     \
	{                                             \
		.name = (text), .kind = VALUE_ADDRESS \
	}
#define PATH GID("remote_gid"), ID("flow_label"), COUNT("traffic_class"), COUNT("ack_timeout")

static const struct key req_keys[] = {
	CM_OFFER,
	CM_REQUEST,
	TRANSPORT,
	FLAG("peer_to_peer"),
	BITS("local_cm_timeout", 5, .fallback = "20"),
	BITS("retry_count", 3, .fallback = "7"),
	NUMBER("ack_timeout", .most = 31),
	{ 0 },
};

static const struct key qp_attr_result[] = {
	ERROR,
	ID("peer_qpn"),
	ID("send_psn"),
	ID("receive_psn"),
	COUNT("ird"),
	COUNT("ord"),
	COUNT("mtu"),
	COUNT("retry_count"),
	COUNT("rnr_retry_count"),
	COUNT("remote_reads"),
	COUNT("remote_atomics"),
	COUNT("remote_writes"),
	PATH,
	{ 0 },
};

static const struct call libibcm_calls[] = {
	{ "listen", "cm_listen", CALL_NEW_LISTENER, KEYS(ID("service_id"), ID("mask")),
	  plain_result },
	{ "unlisten", "cm_destroy", CALL_LISTENER, none, plain_result },
	{ "send_req", "cm_req", CALL_NEW_CONNECTION, req_keys, plain_result },
	{ "send_rep", "cm_rep", CALL_CONNECTION, KEYS(CM_OFFER, NUMBER("failover", .most = 3)),
	  plain_result },
	{ "send_rtu", "cm_rtu", CALL_CONNECTION, private_only, plain_result },
	{ "send_mra", "cm_mra", CALL_CONNECTION, KEYS(PRIVATE, SERVICE_TIMEOUT), plain_result },
	{ "send_rej", "cm_rej", CALL_CONNECTION, KEYS(PRIVATE, REASON, BYTES("ari")),
	  plain_result },
	{ "send_dreq", "cm_dreq", CALL_CONNECTION, private_only, plain_result },
	{ "send_drep", "cm_drep", CALL_CONNECTION, private_only, plain_result },
	{ "send_lap", "cm_lap", CALL_CONNECTION, private_only, plain_result },
	{ "send_apr", "cm_apr", CALL_CONNECTION, KEYS(PRIVATE, STATUS, BYTES("info")),
	  plain_result },
	{ "send_sidr_req", "cm_sidr_req", CALL_NEW_CONNECTION, KEYS(PRIVATE, CM_REQUEST),
	  plain_result },
	{ "send_sidr_rep", "cm_sidr_rep", CALL_CONNECTION,
	  KEYS(PRIVATE, STATUS, BITS("qpn", 24, .hexadecimal = true), QKEY, BYTES("info")),
	  plain_result },
	{ "notify", "cm_notify", CALL_CONNECTION, KEYS(FLAG("migrated")), plain_result },
	{ "attr", "cm_attr", CALL_CONNECTION, none,
	  KEYS(ERROR, ID("service_id"), ID("local_id"), ID("remote_id")) },
	{ "qp_attr", "cm_qp_attr", CALL_CONNECTION,
	  KEYS(NUMBER("state", .symbols = qp_states, .fallback = "3")), qp_attr_result },
	{ "destroy", "cm_destroy", CALL_CONNECTION, none, plain_result },
	{ 0 },
};

static const struct key libibcm_event_keys[] = {
	REASON,
	STATUS,
	SERVICE_TIMEOUT,
	CM_OFFER,
	ID("ca_guid"),
	QKEY,
	TRANSPORT,
	COUNT("local_cm_timeout"),
	COUNT("remote_cm_timeout"),
	COUNT("retry_count"),
	COUNT("failover"),
	COUNT("target_ack_delay"),
	COUNT("mtu"),
	PATH,
	GID("local_gid"),
	COUNT("sl"),
	COUNT("rate"),
	ID("pkey"),
	BYTES("ari"),
	BYTES("info"),
	{ 0 },
};

/* Both levels have a timewait_exit. */
const struct api libibcm_api = { CAPABILITY_LIBIBCM, libibcm_calls, libibcm_event_keys,
				 ((BIT(EVENT_TYPE_COUNT) - BIT(FIRST_IBCM_EVENT)) ^
				  IBCM_EVENT(IBCM_TIMEWAIT_EXIT)) |
					 BIT(RDMACM_TIMEWAIT_EXIT) };

const struct key device_keys[] = { ADDRESS,	     PORT, ID("guid"), COUNT("max_ird"),
				   COUNT("max_ord"), { 0 } };
const struct key tester_keys[] = { ADDRESS, PORT, ID("guid"), { 0 } };
const struct key resource_keys[] = { COUNT("cm_id"), COUNT("qp"), { 0 } };

const struct key tally_keys[] = {
	COUNT("requests"),	   COUNT("established"),
	COUNT("rejected"),	   COUNT("failed"),
	COUNT("disconnected"),	   COUNT("peer_requests"),
	COUNT("peer_established"), COUNT("peer_rejected"),
	COUNT("peer_failed"),	   COUNT("peer_disconnected"),
	COUNT("repeats"),	   { 0 },
};

const struct key *key_find(const struct key *keys, const char *name)
{
	for (; keys->name; keys++)
		if (!strcmp(keys->name, name))
			return keys;
	return NULL;
}

struct key key_of_field(enum wire_field_id id)
{
	const struct wire_field *field = wire_field(id);
	struct key key = { .name = field->name,
			   .symbols = field->symbols,
			   .hexadecimal = field->kind == WIRE_KIND_ID,
			   .padded = field->kind == WIRE_KIND_BYTES };

	if (field->kind == WIRE_KIND_ADDRESS) {
		key.kind = VALUE_ADDRESS;
	} else if (field->kind == WIRE_KIND_BYTES || field->kind == WIRE_KIND_TAIL) {
		key.kind = VALUE_BYTES;
		key.most = (int64_t)wire_capacity(id);
	} else if (field->width < 64) {
		key.most = ((int64_t)1 << field->width) - 1;
	}
	return key;
}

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

bool key_admits(const struct key *key, const struct value *value, struct text *why)
{
	if (key->most && key->kind == VALUE_BYTES && value->len > (size_t)key->most)
		text_add(why, "%s holds at most %" PRId64 " bytes, not %zu", key->name, key->most,
			 value->len);
	else if (key->most && key->kind == VALUE_NUMBER &&
		 (value->number < 0 || value->number > key->most))
		text_add(why, "%s holds 0 to %" PRId64 ", not %" PRId64, key->name, key->most,
			 value->number);
	else
		return true;
	return false;
}
