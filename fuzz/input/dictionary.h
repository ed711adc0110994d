/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The steps that an input may hold, and what can be set in each. It is made from the tables. */

#include "script/vocabulary.h"

/* The numbers are stored in inputs. */
enum dialect {
	DIALECT_IBCM,
	DIALECT_LIBIBCM,
	DIALECT_IWARP,
	DIALECT_COUNT,
};

enum verb_kind {
	VERB_SEND,
	VERB_CALL,
	VERB_OPEN, /* TCP */
	VERB_REFUSE,
	VERB_FLUSH,
	VERB_WAIT,
	VERB_FRESH,
};

/* What a setting stands for. */
enum slot_role {
	SLOT_KEY, /* a message's field, or a call's argument */
	SLOT_AGAIN,
	SLOT_HOLD,
	SLOT_SPLIT,
	SLOT_TRUNCATE,
	SLOT_AMOUNT, /* the bytes to flush, or the milliseconds to wait */
};

struct slot {
	uint16_t code;
	enum slot_role role;
	struct key key;
	/* Of a send: the first row of this name. Of a call: one that limits the value. */
	enum wire_field_id field;
};

struct verb {
	const char *name;
	uint16_t code;
	enum verb_kind kind;
	enum wire_type type; /* that a send or a call of libibcm sends, or WIRE_TYPE_COUNT */
	const struct call *call;
	const struct slot *slots;
	size_t slot_count;
};

struct verbs {
	const struct verb *list;
	size_t count;
};

/* Inputs hold these in place of names, so that the tables can grow and be reordered. */
uint16_t name_code(const char *name);

const struct verbs *dialect_verbs(enum dialect dialect);
const char *dialect_name(enum dialect dialect);
enum dialect dialect_of(const struct target *target);

/* Both give null for an unknown code. */
const struct verb *verb_find(enum dialect dialect, uint16_t code);
const struct slot *slot_find(const struct verb *verb, uint16_t code);
