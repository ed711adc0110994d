// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "input/dictionary.h"

#include <strings.h>

#include "wire/mpa.h"

#define MAX_VERBS 40
#define MAX_SLOTS 2048
#define LONGEST_WAIT_MILLISECONDS 20

static struct verb verbs[DIALECT_COUNT][MAX_VERBS];
static struct verbs dialects[DIALECT_COUNT];
static struct slot slots[MAX_SLOTS];
static size_t slot_count;

/* FNV-1a, folded. */
uint16_t name_code(const char *name)
{
	uint32_t hash = 2166136261u;

	for (; *name; name++)
		hash = (hash ^ (uint8_t)*name) * 16777619u;
	return (uint16_t)(hash ^ hash >> 16);
}

static struct verb *add_verb(enum dialect dialect, enum verb_kind kind, const char *name)
{
	struct verb *verb = &verbs[dialect][dialects[dialect].count++];

	dialects[dialect].list = verbs[dialect];
	*verb = (struct verb){ name, name_code(name), kind, WIRE_TYPE_COUNT,
			       .slots = slots + slot_count };
	return verb;
}

static void add_slot(struct verb *verb, enum slot_role role, struct key key,
		     enum wire_field_id field)
{
	if (slot_find(verb, name_code(key.name)))
		return;
	slots[slot_count++] = (struct slot){ name_code(key.name), role, key, field };
	verb->slot_count++;
}

static void add_option(struct verb *verb, enum slot_role role, const char *name, int64_t most)
{
	add_slot(verb, role, (struct key){ name, VALUE_NUMBER, most }, WIRE_FIELD_COUNT);
}

static void add_send(enum dialect dialect, enum wire_type type)
{
	struct verb *verb = add_verb(dialect, VERB_SEND, wire_type_name(type));

	verb->type = type;
	if (type >= WIRE_FIN)
		return;
	for (int id = 0; id < WIRE_FIELD_COUNT; id++)
		if (wire_field(id)->types & BIT(type))
			add_slot(verb, SLOT_KEY, key_of_field(id), id);
	add_option(verb, SLOT_AGAIN, "again", 1);
	add_option(verb, SLOT_TRUNCATE, "truncate",
		   dialect == DIALECT_IWARP ? MPA_MAX_ENCODED : WIRE_MAD_SIZE);
	if (dialect == DIALECT_IWARP) {
		add_option(verb, SLOT_HOLD, "hold", 1);
		add_option(verb, SLOT_SPLIT, "split", MPA_MAX_ENCODED);
	}
}

static enum wire_field_id limited_field(enum wire_type type, const char *name)
{
	enum wire_field_id id = 0;

	while (id < WIRE_FIELD_COUNT &&
	       !(wire_field(id)->limited && wire_field(id)->types & BIT(type) &&
		 !strcmp(wire_field(id)->name, name)))
		id++;
	return id;
}

static void add_calls(enum dialect dialect)
{
	const struct api *api = dialect == DIALECT_LIBIBCM ? &libibcm_api : &rdmacm_api;

	for (const struct call *call = api->calls; call->name; call++) {
		struct verb *verb;

		if (call->subject == CALL_DEVICE)
			continue;
		verb = add_verb(dialect, VERB_CALL, call->name);
		verb->call = call;
		for (enum wire_type type = 0; type < WIRE_MAD; type++)
			if (!strncmp(call->name, "send_", strlen("send_")) &&
			    !strcasecmp(call->name + strlen("send_"), wire_type_name(type)))
				verb->type = type;
		for (const struct key *key = call->arguments; key->name; key++)
			add_slot(verb, SLOT_KEY, *key, limited_field(verb->type, key->name));
	}
}

__attribute__((constructor)) static void make_dictionary(void)
{
	for (enum dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
		for (enum wire_type type = 0; type < WIRE_TYPE_COUNT; type++)
			if ((wire_type_protocol(type) == WIRE_IWARP) == (dialect == DIALECT_IWARP))
				add_send(dialect, type);
		add_calls(dialect);
		add_verb(dialect, VERB_FRESH, "fresh");
		add_option(add_verb(dialect, VERB_WAIT, "wait"), SLOT_AMOUNT, "amount",
			   LONGEST_WAIT_MILLISECONDS);
	}
	add_verb(DIALECT_IWARP, VERB_OPEN, "open");
	add_verb(DIALECT_IWARP, VERB_REFUSE, "refuse");
	add_option(add_verb(DIALECT_IWARP, VERB_FLUSH, "flush"), SLOT_AMOUNT, "amount",
		   MPA_MAX_ENCODED);
}

const struct verbs *dialect_verbs(enum dialect dialect)
{
	return &dialects[dialect];
}

const char *dialect_name(enum dialect dialect)
{
	static const char *const names[DIALECT_COUNT] = { "ibcm", "libibcm", "iwarp" };

	return names[dialect];
}

enum dialect dialect_of(const struct target *target)
{
	if (target->protocol == WIRE_IWARP)
		return DIALECT_IWARP;
	return target->capabilities & BIT(CAPABILITY_RDMACM) ? DIALECT_IBCM : DIALECT_LIBIBCM;
}

const struct verb *verb_find(enum dialect dialect, uint16_t code)
{
	for (size_t i = 0; i < dialects[dialect].count; i++)
		if (verbs[dialect][i].code == code)
			return &verbs[dialect][i];
	return NULL;
}

const struct slot *slot_find(const struct verb *verb, uint16_t code)
{
	for (size_t i = 0; i < verb->slot_count; i++)
		if (verb->slots[i].code == code)
			return &verb->slots[i];
	return NULL;
}
