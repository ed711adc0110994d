// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "wire/fields.h"

#include <errno.h>

#include "base/minmax.h"
#include "wire/places.h"

static const struct wire_symbol methods[] = {
	{ "get", 1 }, { "set", 2 }, { "send", 3 }, { "get_resp", 0x81 }, { 0 },
};

const struct wire_symbol wire_transports[] = {
	{ "rc", 0 }, { "uc", 1 }, { "rd", 2 }, { "extended", 3 }, { 0 },
};

static const struct wire_symbol acknowledged[] = {
	{ "req", 0 }, { "rep", 1 }, { "lap", 2 }, { 0 }
};
static const struct wire_symbol rejected[] = { { "req", 0 }, { "rep", 1 }, { "none", 2 }, { 0 } };
static const struct wire_symbol layers[] = { { "rdmap", 0 }, { "ddp", 1 }, { "mpa", 2 }, { 0 } };

const struct wire_symbol wire_reasons[] = {
	{ "no_qp", 1 },
	{ "no_eec", 2 },
	{ "no_resources", 3 },
	{ "timeout", 4 },
	{ "unsupported", 5 },
	{ "bad_comm_id", 6 },
	{ "bad_comm_instance", 7 },
	{ "bad_service_id", 8 },
	{ "bad_transport", 9 },
	{ "stale", 10 },
	{ "no_such_rdc", 11 },
	{ "bad_gid", 12 },
	{ "bad_lid", 13 },
	{ "bad_sl", 14 },
	{ "bad_traffic_class", 15 },
	{ "bad_hop_limit", 16 },
	{ "bad_rate", 17 },
	{ "bad_alt_gid", 18 },
	{ "bad_alt_lid", 19 },
	{ "bad_alt_sl", 20 },
	{ "bad_alt_traffic_class", 21 },
	{ "bad_alt_hop_limit", 22 },
	{ "bad_alt_rate", 23 },
	{ "cm_redirect", 24 },
	{ "port_redirect", 25 },
	{ "bad_mtu", 26 },
	{ "too_few_resources", 27 },
	{ "consumer", 28 },
	{ "bad_rnr_retry_count", 29 },
	{ "duplicate_comm_id", 30 },
	{ "bad_class_version", 31 },
	{ "bad_flow_label", 32 },
	{ "bad_alt_flow_label", 33 },
	{ "bad_pkey", 34 },
	{ "bad_vendor_option", 35 },
	{ 0 },
};

#define FROM_TO(first, last) (2 * ONLY(last) - ONLY(first))
#define ANY_MAD FROM_TO(REQ, MAD)
#define CONNECTION_MADS (FROM_TO(REQ, DREP) | ONLY(LAP) | ONLY(APR))
#define MPA_FRAMES FROM_TO(MPA_REQ, MPA_REP)
#define ANY_FPDU FROM_TO(SEND, FPDU)
#define TAGGED_FPDUS (ONLY(WRITE) | ONLY(READ_RESP))
#define UNTAGGED_FPDUS (ONLY(SEND) | ONLY(READ_REQ) | ONLY(TERMINATE))

#define PLAIN .brief = false
#define BRIEF .brief = true
#define DERIVED .derived = true
#define BARE_V4 .bare_v4 = true
#define INITIAL(value) .initial = (value)
#define LEGAL(low, high) .limited = true, .lowest = (low), .highest = (high)
#define FIXED(value) INITIAL(value), LEGAL(value, value)
#define NAMES(list) .symbols = (list)
#define WHEN(condition) .when = WIRE_WHEN_##condition

const struct wire_field wire_fields[WIRE_FIELD_COUNT] = {
#define FIELD(id, messages, text, place, bits, sort, ...) \
	{ .types = (messages),                            \
	  .name = (text),                                 \
	  place,                                          \
	  .width = (bits),                                \
	  .kind = WIRE_KIND_##sort,                       \
	  __VA_ARGS__ },
#include "wire/fields.def"
#undef FIELD
};

static bool has_ip_cm_header(const struct wire_msg *msg)
{
	/* REQ and SIDR_REQ keep the service id in the same place. */
	return wire_get(msg, F_REQ_SERVICE_ID) >> 24 == 1;
}

static bool applies(const struct wire_msg *msg, const struct wire_field *field)
{
	if (!(field->types & BIT(msg->type)))
		return false;
	switch (field->when) {
	case WIRE_WHEN_IP_CM:
		return has_ip_cm_header(msg);
	case WIRE_WHEN_NO_IP_CM:
		return !has_ip_cm_header(msg);
	case WIRE_WHEN_ENHANCED:
		return wire_get(msg, F_MPA_ENHANCED);
	case WIRE_WHEN_UNENHANCED:
		return !wire_get(msg, F_MPA_ENHANCED);
	default:
		return true;
	}
}

static bool is_called(const struct wire_msg *msg, enum wire_field_id id, const char *name)
{
	return same_name(wire_fields[id].name, name) && applies(msg, &wire_fields[id]);
}

int wire_field_in(const struct wire_msg *msg, const char *name)
{
	uint32_t type = BIT(msg->type);
	char first = *name;

	UNROLLED
	for (int id = 0; id < WIRE_FIELD_COUNT; id++)
		if (wire_fields[id].types & type && *wire_fields[id].name == first &&
		    is_called(msg, id, name))
			return id;
	return -ENOENT;
}

void wire_set_initial_values(struct wire_msg *msg)
{
	uint32_t type = BIT(msg->type);

	UNROLLED
	for (int id = 0; id < WIRE_FIELD_COUNT; id++)
		if (wire_fields[id].initial && wire_fields[id].types & type && wire_has(msg, id))
			wire_set(msg, id, wire_fields[id].initial);
}

bool wire_has(const struct wire_msg *msg, enum wire_field_id id)
{
	const struct wire_field *field = &wire_fields[id];

	return applies(msg, field) &&
	       (field->in_envelope || field->bit + field->width <= 8 * msg->len);
}

static inline bool is_legal(const struct wire_msg *msg, enum wire_field_id id)
{
	const struct wire_field *field = &wire_fields[id];

	return !field->limited ||
	       wire_get(msg, id) - field->lowest <= field->highest - field->lowest;
}

bool wire_is_legal(const struct wire_msg *msg, enum wire_field_id id)
{
	return is_legal(msg, id);
}

enum wire_field_id wire_next_illegal(const struct wire_msg *msg, enum wire_field_id first)
{
	uint32_t type = BIT(msg->type);

	UNROLLED
	for (int id = 0; id < WIRE_FIELD_COUNT; id++)
		if (wire_fields[id].limited && wire_fields[id].types & type && id >= (int)first &&
		    !is_legal(msg, id) && wire_has(msg, id))
			return id;
	return WIRE_FIELD_COUNT;
}

static void store_window(uint8_t *bytes, uint64_t window)
{
	window = wire_big_endian(window);
	memcpy(bytes, &window, sizeof(window));
}

uint64_t(wire_get)(const struct wire_msg *msg, enum wire_field_id id)
{
	return wire_get_inline(msg, id);
}

static void extend(struct wire_msg *msg, size_t len)
{
	if (len <= msg->len)
		return;
	memset(msg->data + msg->len, 0, len - msg->len);
	msg->len = len;
}

void wire_set(struct wire_msg *msg, enum wire_field_id id, uint64_t value)
{
	const struct wire_field *field = wire_field(id);
	uint8_t *bytes = (field->in_envelope ? msg->envelope : msg->data) + field->bit / 8;
	unsigned int shift = 64 - field->width - field->bit % 8;
	uint64_t mask = UINT64_MAX >> (64 - field->width) << shift;

	if (!field->in_envelope)
		extend(msg, (field->bit + field->width + 7) / 8);
	store_window(bytes, (wire_load_window(bytes) & ~mask) | (value << shift & mask));
}

size_t wire_capacity(enum wire_field_id id)
{
	const struct wire_field *field = wire_field(id);

	return field->kind == WIRE_KIND_TAIL ? WIRE_MAX_SIZE - field->bit / 8 : field->width / 8;
}

const uint8_t *wire_get_bytes(const struct wire_msg *msg, enum wire_field_id id, size_t *len)
{
	size_t start = wire_field(id)->bit / 8;

	*len = msg->len > start ? MIN(msg->len - start, wire_capacity(id)) : 0;
	return msg->data + start;
}

int wire_set_bytes(struct wire_msg *msg, enum wire_field_id id, const void *bytes, size_t len)
{
	bool tail = wire_field(id)->kind == WIRE_KIND_TAIL;
	size_t start = wire_field(id)->bit / 8;
	size_t size = tail ? len : wire_capacity(id);

	if (len > wire_capacity(id))
		return -EMSGSIZE;
	extend(msg, start + size);
	memset(msg->data + start, 0, size);
	if (len)
		memcpy(msg->data + start, bytes, len);
	if (tail)
		msg->len = start + len;
	return 0;
}

struct ip_addr wire_get_address(const struct wire_msg *msg, enum wire_field_id id)
{
	struct ip_addr addr = { 0 };
	size_t len;
	const uint8_t *bytes = wire_get_bytes(msg, id, &len);

	memcpy(addr.bytes, bytes, MIN(len, sizeof(addr.bytes)));
	if (wire_field(id)->bare_v4 && !load_be(addr.bytes, 8) && !load_be(addr.bytes + 8, 4))
		return ip_addr_from_v4(addr.bytes + 12);
	return addr;
}

void wire_set_address(struct wire_msg *msg, enum wire_field_id id, const struct ip_addr *addr)
{
	struct ip_addr stored = *addr;

	if (wire_field(id)->bare_v4 && ip_addr_is_v4(addr))
		memset(stored.bytes, 0, 12);
	wire_set_bytes(msg, id, stored.bytes, sizeof(stored.bytes));
}

const uint8_t *wire_get_private(const struct wire_msg *msg, size_t *len)
{
	int id = wire_field_in(msg, "private");

	*len = 0;
	return id < 0 ? msg->data : wire_get_bytes(msg, id, len);
}

int wire_set_private(struct wire_msg *msg, const void *bytes, size_t len)
{
	int id = wire_field_in(msg, "private");

	return id < 0 ? id : wire_set_bytes(msg, id, bytes, len);
}
