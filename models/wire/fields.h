/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A message of either protocol, and access to its fields through the table in fields.def. */

#include "wire/address.h"

#define WIRE_MAD_SIZE 256
#define WIRE_MAX_SIZE 2048
#define WIRE_ENVELOPE_SIZE 32

enum wire_type {
	WIRE_REQ,
	WIRE_MRA,
	WIRE_REJ,
	WIRE_REP,
	WIRE_RTU,
	WIRE_DREQ,
	WIRE_DREP,
	WIRE_SIDR_REQ,
	WIRE_SIDR_REP,
	WIRE_LAP,
	WIRE_APR,
	WIRE_CLASS_PORT_INFO,
	WIRE_MAD, /* any other MAD */
	WIRE_MPA_REQ,
	WIRE_MPA_REP,
	WIRE_SEND,
	WIRE_WRITE,
	WIRE_READ_REQ,
	WIRE_READ_RESP,
	WIRE_TERMINATE,
	WIRE_FPDU, /* any other FPDU */
	WIRE_BYTES,
	WIRE_FIN,
	WIRE_RST,
	WIRE_TYPE_COUNT,
};

/* The set of message types that holds just this one. */
#define ONLY(type) BIT(WIRE_##type)

enum wire_protocol {
	WIRE_IBCM,
	WIRE_IWARP,
};

enum wire_field_id {
#define FIELD(id, ...) F_##id,
#include "wire/fields.def"
#undef FIELD
	WIRE_FIELD_COUNT,
};

struct wire_msg {
	enum wire_type type;
	size_t len;
	/*
	 * What surrounds the message on the wire. A checksum appears as its difference from the
	 * right value, so zero means correct both when sending and when receiving.
	 */
	uint8_t envelope[WIRE_ENVELOPE_SIZE];
	uint8_t data[WIRE_MAX_SIZE];
};

enum wire_kind {
	WIRE_KIND_NUMBER,
	WIRE_KIND_ID, /* a number that reads best in hexadecimal */
	WIRE_KIND_ADDRESS,
	WIRE_KIND_BYTES, /* of a fixed size, padded with zeros */
	WIRE_KIND_TAIL,	 /* bytes up to the end of the message */
};

enum wire_when {
	WIRE_WHEN_ALWAYS,
	WIRE_WHEN_IP_CM,
	WIRE_WHEN_NO_IP_CM,
	WIRE_WHEN_ENHANCED,
	WIRE_WHEN_UNENHANCED,
};

/* A list of these ends with a null name. */
struct wire_symbol {
	const char *name;
	uint64_t value;
};

extern const struct wire_symbol wire_transports[], wire_reasons[];

struct wire_field {
	const char *name;
	const struct wire_symbol *symbols;
	uint64_t initial;
	uint64_t lowest, highest; /* the legal values, if limited */
	uint32_t types;		  /* BIT() of each message that has the field */
	unsigned int bit, width;
	enum wire_kind kind;
	enum wire_when when;
	bool in_envelope;
	bool limited;
	bool derived; /* wire_seal() computes it */
	bool brief;   /* shown in one-line summaries */
	bool bare_v4; /* IPv4 stands behind twelve zeros, not mapped */
};

extern const struct wire_field wire_fields[WIRE_FIELD_COUNT];

static inline const struct wire_field *wire_field(enum wire_field_id id)
{
	return &wire_fields[id];
}

/* Between the library's own files. wire_init() calls it. */
void wire_set_initial_values(struct wire_msg *msg);

/* The row called @name that applies to this very message, or -ENOENT. */
int wire_field_in(const struct wire_msg *msg, const char *name);

/* Whether the field applies to @msg and lies within its length. */
bool wire_has(const struct wire_msg *msg, enum wire_field_id id);

/* Whether a field that @msg has holds a legal value. */
bool wire_is_legal(const struct wire_msg *msg, enum wire_field_id id);

/* The first field from @first on that @msg has with an illegal value, or WIRE_FIELD_COUNT. */
enum wire_field_id wire_next_illegal(const struct wire_msg *msg, enum wire_field_id first);

/*
 * For numbers. Bits past the end of the message read as zero. Setting keeps the low bits that fit.
 */
uint64_t wire_get(const struct wire_msg *msg, enum wire_field_id id);
void wire_set(struct wire_msg *msg, enum wire_field_id id, uint64_t value);

struct ip_addr wire_get_address(const struct wire_msg *msg, enum wire_field_id id);
void wire_set_address(struct wire_msg *msg, enum wire_field_id id, const struct ip_addr *addr);

const uint8_t *wire_get_bytes(const struct wire_msg *msg, enum wire_field_id id, size_t *len);

/* How many bytes the field can hold. */
size_t wire_capacity(enum wire_field_id id);

/* Returns 0, or -EMSGSIZE if @len is above the capacity. Setting a tail resizes the message. */
int wire_set_bytes(struct wire_msg *msg, enum wire_field_id id, const void *bytes, size_t len);

/* The application's private data, behind any IP CM header or enhanced word. */
const uint8_t *wire_get_private(const struct wire_msg *msg, size_t *len);
int wire_set_private(struct wire_msg *msg, const void *bytes, size_t len);
