// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/vocabulary.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/line.h"
#include "rdmacm/rdmacm.h"

_Static_assert(EVENT_TYPE_COUNT == RDMACM_RECEIVED + 1, "every event type can be named");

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
	ADDRESS, PORT, NUMBER("backlog", .most = INT32_MAX), { 0 }
};
static const struct key accept_keys[] = { OFFER, { 0 } };
static const struct key reject_keys[] = { PRIVATE, { 0 } };
static const struct key send_keys[] = { PAYLOAD, { 0 } };

static const struct key connect_keys[] = {
	OFFER,
	NUMBER("retry_count", .most = 7, .fallback = "7"),
	NUMBER("ack_timeout", .most = 31),
	{ 0 },
};

static const struct key query_result[] = {
	ERROR,		NUMBER("state", .symbols = qp_states),
	ID("qpn"),	ID("peer_qpn"),
	ID("send_psn"), ID("receive_psn"),
	COUNT("ird"),	COUNT("ord"),
	{ 0 },
};

const struct call calls[] = {
	{ "listen", "listen", CALL_NEW_LISTENER, listen_keys, plain_result },
	{ "unlisten", "destroy", CALL_LISTENER, none, plain_result },
	{ "connect", "connect", CALL_NEW_CONNECTION, connect_keys, plain_result },
	{ "accept", "accept", CALL_CONNECTION, accept_keys, plain_result },
	{ "reject", "reject", CALL_CONNECTION, reject_keys, plain_result },
	{ "establish", "establish", CALL_CONNECTION, none, plain_result },
	{ "notify", "notify", CALL_CONNECTION, none, plain_result },
	{ "disconnect", "disconnect", CALL_CONNECTION, none, plain_result },
	{ "destroy", "destroy", CALL_CONNECTION, none, plain_result },
	{ "query", "query", CALL_CONNECTION, none, query_result },
	{ "post_send", "post_send", CALL_CONNECTION, send_keys, plain_result },
	{ 0 },
};

const struct key event_keys[] = {
	NUMBER("status", .symbols = statuses),
	PRIVATE,
	COUNT("responder_resources"),
	COUNT("initiator_depth"),
	COUNT("peer_port"),
	PAYLOAD,
	{ 0 },
};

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

const struct call *call_find(const char *name)
{
	for (const struct call *call = calls; call->name; call++)
		if (!strcmp(call->name, name))
			return call;
	return NULL;
}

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

int event_type_find(const char *name)
{
	for (int type = 0; name && type < EVENT_TYPE_COUNT; type++)
		if (!strcmp(rdmacm_event_name(type), name))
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
