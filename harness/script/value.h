/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The values that scenarios compute with. */

#include "wire/wire.h"

enum value_kind {
	VALUE_NUMBER,
	VALUE_TIME,
	VALUE_BYTES,
	VALUE_ADDRESS,
};

enum relation {
	IS_NOT,
	IS_AT_MOST,
	IS_AT_LEAST,
	IS,
	IS_BELOW,
	IS_ABOVE,
	RELATION_COUNT,
};

struct value {
	enum value_kind kind;
	int64_t number; /* nanoseconds, for a time */
	const struct wire_symbol *symbols;
	bool hexadecimal;
	bool padded; /* zeros at its end may be filler */
	size_t len;
	uint8_t bytes[WIRE_MAX_SIZE];
};

/* An operator or a function, for one combination of kinds. */
struct builtin {
	const char *name;
	size_t arity;
	enum value_kind left, right, result;
	/* Leaves the result in @left. Returns null, or what went wrong. */
	const char *(*apply)(struct value *left, const struct value *right);
};

/* Ends with a null name. */
extern const struct builtin builtins[];

const char *value_kind_name(enum value_kind kind);
const char *relation_sign(enum relation relation);

/* Both are of one kind. Bytes and addresses have no order. */
bool value_relates(const struct value *a, enum relation relation, const struct value *b);
void value_set_bytes(struct value *value, enum value_kind kind, const void *bytes, size_t len);
struct ip_addr value_address(const struct value *value);
void value_print(struct text *out, const struct value *value);
void time_print(struct text *out, nsec_t time);
