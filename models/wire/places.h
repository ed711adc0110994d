/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Where the fields stand. A file that includes this gets wire_get() inline, which for a field that
 * it names is a load and a shift. That is for the code that sees every frame of a capture.
 * Between the library's own files.
 */

#include "wire/fields.h"

#define AT(byte, offset) .bit = (8 * (byte) + (offset))
#define CM(byte, offset) AT(24 + (byte), offset)
#define OUTER(byte, offset) AT(byte, offset), .in_envelope = true

static const struct wire_place {
	uint16_t bit, width;
	bool in_envelope;
} wire_places[WIRE_FIELD_COUNT] = {
#define FIELD(id, messages, text, place, bits, ...) { place, .width = (bits) },
#include "wire/fields.def"
#undef FIELD
};

static inline uint64_t wire_big_endian(uint64_t value)
{
	return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_bswap64(value) : value;
}

/*
 * The eight bytes from the field's first. No number spans more, and the arrays have room for them.
 */
static inline uint64_t wire_load_window(const uint8_t *bytes)
{
	uint64_t window;

	memcpy(&window, bytes, sizeof(window));
	return wire_big_endian(window);
}

static inline uint64_t wire_get_inline(const struct wire_msg *msg, enum wire_field_id id)
{
	const struct wire_place *place = &wire_places[id];
	size_t first = place->bit / 8;
	uint64_t window =
		wire_load_window((place->in_envelope ? msg->envelope : msg->data) + first);

	if (!place->in_envelope && msg->len < first + 8)
		window = msg->len > first ? window & UINT64_MAX << 8 * (first + 8 - msg->len) : 0;
	return window << place->bit % 8 >> (64 - place->width);
}

#define wire_get(msg, id) wire_get_inline(msg, id)
