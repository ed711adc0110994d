// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "wire/message.h"

#include "wire/places.h"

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
