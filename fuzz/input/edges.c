// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "input/edges.h"

#include "base/minmax.h"

#define MOST_EDGES 80
#define FEW_VALUES 16
#define FEW_LEGAL_VALUES 40

struct edges {
	uint64_t list[MOST_EDGES];
	size_t count;
};

static void add(struct edges *edges, const uint64_t *values, size_t count, uint64_t most)
{
	for (const uint64_t *value = values; value < values + count; value++) {
		size_t at = 1;

		while (at < edges->count && edges->list[at] != *value)
			at++;
		if (at == edges->count && at < MOST_EDGES && *value <= most)
			edges->list[edges->count++] = *value;
	}
}

static void list_numbers(struct edges *edges, const struct parameter *parameter, uint64_t random)
{
	const struct wire_field *field =
		parameter->field < WIRE_FIELD_COUNT ? wire_field(parameter->field) : NULL;
	uint64_t most = parameter->key.most ? (uint64_t)parameter->key.most : UINT64_MAX;
	uint64_t lowest = field && field->limited ? field->lowest : 0,
		 highest = field && field->limited ? field->highest : most;
	const uint64_t ends[] = { most, 0, 1, most / 2 + 1, highest, highest + 1, lowest - 1 };

	edges->list[0] =
		highest - lowest < UINT64_MAX ? lowest + random % (highest - lowest + 1) : random;
	add(edges, ends, ARRAY_SIZE(ends), most);
	/* A table of codes or a switch has its edges anywhere. */
	if (highest - lowest < (highest < most ? FEW_LEGAL_VALUES : FEW_VALUES))
		for (uint64_t value = lowest; value < highest; value++)
			add(edges, &value, 1, most);
	for (const struct wire_symbol *name = parameter->key.symbols; name && name->name; name++)
		add(edges, &(uint64_t){ name->value }, 1, most);
}

/* A call may be given more than its message holds, and a stream has no fixed size. */
static void list_lengths(struct edges *edges, const struct parameter *parameter)
{
	uint64_t most = MIN((uint64_t)parameter->key.most, EDGE_MOST_BYTES);
	const uint64_t ends[] = { most, 0, 1, 4, 32, 64 };
	const uint64_t limits[] = { 57, 92, 128, 136, 148, 196, 197, 255, 256, 508, 512, 513 };

	edges->list[0] = MIN(most, FITS_ANYWHERE);
	add(edges, ends, ARRAY_SIZE(ends), most);
	if (most >= UINT8_MAX)
		add(edges, limits, ARRAY_SIZE(limits), most);
}

bool edge_value(struct setting *setting, size_t index, uint64_t *random,
		uint8_t room[EDGE_MOST_BYTES])
{
	enum value_kind kind = setting->parameter->key.kind;
	struct edges edges = { .count = 1 };

	if (kind == VALUE_ADDRESS) {
		setting->number = index;
		return index < ADDRESS_COUNT;
	}
	if (kind != VALUE_BYTES) {
		list_numbers(&edges, setting->parameter, random_next(random));
		setting->number = edges.list[MIN(index, edges.count - 1)];
		return index < edges.count;
	}
	/* The last is all ones. */
	list_lengths(&edges, setting->parameter);
	setting->bytes = room;
	setting->len = edges.list[index < edges.count ? index : 0];
	for (size_t i = 0; i < setting->len; i++)
		room[i] = index < edges.count ? (uint8_t)random_next(random) : UINT8_MAX;
	return index <= edges.count;
}
