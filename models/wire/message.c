// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making, recognising, reading and writing messages. */
#include <errno.h>

#include "base/minmax.h"
#include "wire/wire.h"

#define MPA_KEY_SIZE 16
#define METHOD_RESPONSE 0x80
#define RDMAP_SEND_LAST_VARIANT 6

static const struct shape {
	const char *name;
	size_t size;	   /* the least that holds the headers */
	unsigned int code; /* MAD attribute or RDMAP opcode */
	bool tagged;
	unsigned int queue;
	const char *key;
} shapes[WIRE_TYPE_COUNT] = {
	[WIRE_REQ] = { "REQ", WIRE_MAD_SIZE, .code = 0x10 },
	[WIRE_MRA] = { "MRA", WIRE_MAD_SIZE, .code = 0x11 },
	[WIRE_REJ] = { "REJ", WIRE_MAD_SIZE, .code = 0x12 },
	[WIRE_REP] = { "REP", WIRE_MAD_SIZE, .code = 0x13 },
	[WIRE_RTU] = { "RTU", WIRE_MAD_SIZE, .code = 0x14 },
	[WIRE_DREQ] = { "DREQ", WIRE_MAD_SIZE, .code = 0x15 },
	[WIRE_DREP] = { "DREP", WIRE_MAD_SIZE, .code = 0x16 },
	[WIRE_SIDR_REQ] = { "SIDR_REQ", WIRE_MAD_SIZE, .code = 0x17 },
	[WIRE_SIDR_REP] = { "SIDR_REP", WIRE_MAD_SIZE, .code = 0x18 },
	[WIRE_LAP] = { "LAP", WIRE_MAD_SIZE, .code = 0x19 },
	[WIRE_APR] = { "APR", WIRE_MAD_SIZE, .code = 0x1a },
	[WIRE_CLASS_PORT_INFO] = { "CLASS_PORT_INFO", WIRE_MAD_SIZE, .code = 0x01 },
	[WIRE_MAD] = { "MAD", WIRE_MAD_SIZE, .code = 0xffff },
	[WIRE_MPA_REQ] = { "MPA_REQ", 20, .key = "MPA ID Req Frame" },
	[WIRE_MPA_REP] = { "MPA_REP", 20, .key = "MPA ID Rep Frame" },
	[WIRE_SEND] = { "SEND", 20, .code = 3 },
	[WIRE_WRITE] = { "WRITE", 16, .code = 0, .tagged = true },
	[WIRE_READ_REQ] = { "READ_REQ", 48, .code = 1, .queue = 1 },
	[WIRE_READ_RESP] = { "READ_RESP", 16, .code = 2, .tagged = true },
	[WIRE_TERMINATE] = { "TERMINATE", 24, .code = 7, .queue = 2 },
	[WIRE_FPDU] = { "FPDU", 4, .code = 15 },
	[WIRE_BYTES] = { .name = "BYTES" },
	[WIRE_FIN] = { .name = "FIN" },
	[WIRE_RST] = { .name = "RST" },
};

const char *wire_type_name(enum wire_type type)
{
	return shapes[type].name;
}

enum wire_protocol wire_type_protocol(enum wire_type type)
{
	return type <= WIRE_MAD ? WIRE_IBCM : WIRE_IWARP;
}

bool wire_type_is_fpdu(enum wire_type type)
{
	return type >= WIRE_SEND && type <= WIRE_FPDU;
}

void wire_init(struct wire_msg *msg, enum wire_type type)
{
	const struct shape *shape = &shapes[type];

	*msg = (struct wire_msg){ .type = type, .len = shape->size };
	wire_set_initial_values(msg);

	if (wire_has(msg, F_MAD_ATTRIBUTE))
		wire_set(msg, F_MAD_ATTRIBUTE, shape->code);
	if (shape->key)
		wire_set_bytes(msg, F_MPA_KEY, shape->key, MPA_KEY_SIZE);
	if (wire_has(msg, F_RDMAP_OPCODE)) {
		wire_set(msg, F_RDMAP_OPCODE, shape->code);
		wire_set(msg, F_DDP_TAGGED, shape->tagged);
	}
	if (wire_has(msg, F_DDP_QUEUE))
		wire_set(msg, F_DDP_QUEUE, shape->queue);
	wire_seal(msg);
}

void wire_seal(struct wire_msg *msg)
{
	if (wire_has(msg, F_MPA_PRIVATE_LENGTH))
		wire_set(msg, F_MPA_PRIVATE_LENGTH, msg->len - shapes[msg->type].size);
	if (wire_has(msg, F_FPDU_LENGTH))
		wire_set(msg, F_FPDU_LENGTH, msg->len - 2);
}

enum wire_type wire_classify_mad(const struct wire_msg *msg)
{
	uint64_t attribute = wire_get(msg, F_MAD_ATTRIBUTE);
	/* The refusal of a Get or Set gives its attribute back, and belongs to no connection. */
	bool refusal = wire_get(msg, F_MAD_METHOD) & METHOD_RESPONSE &&
		       wire_get(msg, F_MAD_STATUS) &&
		       attribute != shapes[WIRE_CLASS_PORT_INFO].code;

	if (refusal || wire_get(msg, F_MAD_CLASS) != wire_field(F_MAD_CLASS)->initial)
		return WIRE_MAD;
	for (int type = WIRE_REQ; type < WIRE_MAD; type++)
		if (shapes[type].code == attribute)
			return type;
	return WIRE_MAD;
}

enum wire_type wire_classify_startup(const struct wire_msg *msg)
{
	for (int type = WIRE_MPA_REQ; type <= WIRE_MPA_REP; type++)
		if (msg->len >= shapes[type].size &&
		    !memcmp(msg->data, shapes[type].key, MPA_KEY_SIZE))
			return type;
	return WIRE_BYTES;
}

enum wire_type wire_classify_fpdu(const struct wire_msg *msg)
{
	uint64_t opcode = wire_get(msg, F_RDMAP_OPCODE);

	if (opcode > shapes[WIRE_SEND].code && opcode <= RDMAP_SEND_LAST_VARIANT)
		opcode = shapes[WIRE_SEND].code;
	for (int type = WIRE_SEND; type < WIRE_FPDU; type++)
		if (shapes[type].code == opcode && msg->len >= shapes[type].size &&
		    shapes[type].tagged == wire_get(msg, F_DDP_TAGGED))
			return type;
	return WIRE_FPDU;
}

static uint64_t big_endian(uint64_t value)
{
	return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_bswap64(value) : value;
}

/*
 * The eight bytes from the field's first. No number spans more, and the arrays have room for them.
 */
static uint64_t load_window(const uint8_t *bytes)
{
	uint64_t window;

	memcpy(&window, bytes, sizeof(window));
	return big_endian(window);
}

static void store_window(uint8_t *bytes, uint64_t window)
{
	window = big_endian(window);
	memcpy(bytes, &window, sizeof(window));
}

uint64_t wire_get(const struct wire_msg *msg, enum wire_field_id id)
{
	const struct wire_field *field = wire_field(id);
	size_t first = field->bit / 8;
	uint64_t window = load_window((field->in_envelope ? msg->envelope : msg->data) + first);

	if (!field->in_envelope && msg->len < first + 8)
		window = msg->len > first ? window & UINT64_MAX << 8 * (first + 8 - msg->len) : 0;
	return window << field->bit % 8 >> (64 - field->width);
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
	store_window(bytes, (load_window(bytes) & ~mask) | (value << shift & mask));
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
