// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define MAX_FRAME (1 << 20)
#define MAX_BLOCK (16 << 20)
#define MAX_INTERFACES 65536
#define PCAP_HEADER_SIZE 24
#define SHORTEST_HEADER 12 /* of a file, a record or a block */
#define BLOCK_OVERHEAD 12
#define BYTE_ORDER_MAGIC 0x1a2b3c4d
#define MICROSECONDS 6
#define NANOSECONDS 9
#define POWER_OF_TWO 0x80

enum {
	BLOCK_INTERFACE = 1,
	BLOCK_OBSOLETE_PACKET = 2,
	BLOCK_SIMPLE_PACKET = 3,
	BLOCK_PACKET = 6,
	BLOCK_SECTION = 0x0a0d0d0a,
	OPTION_RESOLUTION = 9,
	OPTION_OFFSET = 14,
};

static const struct pcap_kind {
	uint32_t magic;
	uint8_t resolution;
	size_t record_size;
} pcap_kinds[] = {
	{ 0xa1b2c3d4, MICROSECONDS, 16 },
	{ 0xa1b23c4d, NANOSECONDS, 16 },
	{ 0xa1b2cd34, MICROSECONDS, 24 },
};

static const uint8_t *here(const struct capture_parser *parser)
{
	return parser->window.bytes;
}

static inline uint64_t load(const struct capture_parser *parser, const uint8_t *bytes, size_t len)
{
	uint64_t value = load_be(bytes, len);

	return parser->big_endian ? value : __builtin_bswap64(value) >> (64 - 8 * len);
}

static void advance(struct capture_parser *parser, size_t len)
{
	span_skip(&parser->window, len);
	parser->position += len;
}

/* Returns 1 if the source ends first. */
static int refill(struct capture_parser *parser, size_t len, struct error *error)
{
	struct span *window = &parser->window, *block = &parser->block;
	uint8_t *old = NULL;

	if (!window->len && block->len >= len) {
		*window = *block;
		block->len = 0;
		return 0;
	}
	if (len > parser->room) {
		old = parser->buffer;
		parser->buffer = alloc_zeroed(parser->room = 2 * len);
	}
	if (window->len)
		memmove(parser->buffer, window->bytes, window->len);
	window->bytes = parser->buffer;
	free(old);
	while (window->len < len) {
		int err = block->len ? 0 : parser->read(parser->source, block, error);
		size_t taken = MIN(block->len, len - window->len);

		if (err || !taken)
			return err ? err : 1;
		memcpy(parser->buffer + window->len, span_skip(block, taken), taken);
		window->len += taken;
	}
	return 0;
}

/* Returns 0 if @len bytes are at here(), which may have moved. */
static int need(struct capture_parser *parser, size_t len, struct error *error)
{
	int err = parser->window.len >= len ? 0 : refill(parser, len, error);

	return err > 0 ? error_set(error, -ENODATA, "it ends too soon") : err;
}

static nsec_t time_of(const struct capture_interface *interface, uint64_t seconds, uint64_t ticks)
{
	unsigned int exponent = interface->resolution & ~POWER_OF_TWO;
	uint64_t nanoseconds = ticks;

	if (interface->resolution & POWER_OF_TWO) {
		nanoseconds = (unsigned __int128)ticks * SEC >> exponent;
	} else {
		for (; exponent < NANOSECONDS; exponent++)
			nanoseconds *= 10;
		for (; exponent > NANOSECONDS; exponent--)
			nanoseconds /= 10;
	}
	return (nsec_t)(((seconds + interface->offset) * SEC + nanoseconds) & INT64_MAX);
}

static void begin_section(struct capture_parser *parser, bool pcapng)
{
	parser->begun = true;
	parser->pcapng = pcapng;
	parser->section = parser->position;
	parser->interface_count = 0;
}

/* With the version behind it, the magic is most unlikely to be a record's time. */
static const struct pcap_kind *pcap_kind_at(const uint8_t *bytes, bool *big_endian)
{
	uint32_t little = load_le32(bytes), big = __builtin_bswap32(little);

	for (size_t i = 0; i < ARRAY_SIZE(pcap_kinds); i++) {
		*big_endian = big == pcap_kinds[i].magic;
		if (*big_endian ? load_be(bytes + 4, 2) == 2 && load_be(bytes + 6, 2) <= 4
				: little == pcap_kinds[i].magic && load_be(bytes + 4, 2) == 0x200 &&
					  bytes[6] <= 4 && !bytes[7])
			return &pcap_kinds[i];
	}
	return NULL;
}

/* Returns 1 if a pcap file's header was there, and has been taken. */
static int take_file_header(struct capture_parser *parser, struct error *error)
{
	bool big_endian;
	const struct pcap_kind *kind = pcap_kind_at(here(parser), &big_endian);
	int err = kind ? need(parser, PCAP_HEADER_SIZE, error) : 0;

	if (!kind || err)
		return err;
	begin_section(parser, false);
	parser->big_endian = big_endian;
	parser->record_size = kind->record_size;
	/* The upper half of the link type tells of the FCS. */
	*ARRAY_PUSH(parser->interfaces, parser->interface_count) =
		(struct capture_interface){ .link = (uint16_t)load(parser, here(parser) + 20, 4),
					    .resolution = kind->resolution };
	advance(parser, PCAP_HEADER_SIZE);
	return 1;
}

static int take_record(struct capture_parser *parser, struct captured_frame *frame,
		       struct error *error)
{
	size_t len = load(parser, here(parser) + 8, 4);
	int err = len > MAX_FRAME ? error_set(error, -EINVAL,
					      "a frame claims %zu bytes, and the limit is %d", len,
					      MAX_FRAME)
				  : need(parser, parser->record_size + len, error);

	if (err)
		return err;
	*frame = (struct captured_frame){ here(parser) + parser->record_size, len,
					  parser->interfaces->link,
					  time_of(parser->interfaces, load(parser, here(parser), 4),
						  load(parser, here(parser) + 4, 4)),
					  parser->section };
	advance(parser, parser->record_size + len);
	return 1;
}

static int add_interface(struct capture_parser *parser, const uint8_t *body, size_t len,
			 struct error *error)
{
	struct capture_interface *interface;

	if (len < 8)
		return error_set(error, -EINVAL, "an interface's block is too short");
	if (parser->interface_count == MAX_INTERFACES)
		return error_set(error, -EINVAL, "it has over %d interfaces", MAX_INTERFACES);
	interface = ARRAY_PUSH(parser->interfaces, parser->interface_count);
	*interface = (struct capture_interface){ (int)load(parser, body, 2),
						 load(parser, body + 4, 4), MICROSECONDS };
	for (size_t at = 8, size; at + 4 <= len; at += 4 + (size + 3) / 4 * 4) {
		uint64_t code = load(parser, body + at, 2);

		size = load(parser, body + at + 2, 2);
		if (at + 4 + size > len)
			return error_set(error, -EINVAL, "an option is longer than its block");
		if (code == OPTION_RESOLUTION && size == 1)
			interface->resolution = body[at + 4];
		else if (code == OPTION_OFFSET && size == 8)
			interface->offset = load(parser, body + at + 4, 8);
	}
	return 0;
}

static int read_packet(struct capture_parser *parser, uint32_t type, const uint8_t *body,
		       size_t len, struct captured_frame *frame, struct error *error)
{
	bool simple = type == BLOCK_SIMPLE_PACKET;
	size_t header = simple ? 4 : 20, number, size;
	const struct capture_interface *interface;

	if (len < header)
		return error_set(error, -EINVAL, "a frame's block is too short");
	number = simple ? 0 : load(parser, body, type == BLOCK_PACKET ? 4 : 2);
	if (number >= parser->interface_count)
		return error_set(error, -EINVAL, "a frame is of the unknown interface %zu", number);
	interface = &parser->interfaces[number];
	size = load(parser, simple ? body : body + 12, 4);
	if (simple && interface->snap_length)
		size = MIN(size, interface->snap_length);
	if (size > len - header)
		return error_set(error, -EINVAL, "a frame is longer than its block");
	/* A simple block has no time of its own. */
	if (!simple)
		parser->time = time_of(interface, 0,
				       load(parser, body + 4, 4) << 32 | load(parser, body + 8, 4));
	*frame = (struct captured_frame){ body + header, size, interface->link, parser->time,
					  parser->section };
	return 1;
}

/* Returns 1 if the block is a frame. */
static int take_block(struct capture_parser *parser, struct captured_frame *frame,
		      struct error *error)
{
	uint32_t type = load(parser, here(parser), 4);
	size_t size = load(parser, here(parser) + 4, 4);
	const uint8_t *body;
	int err;

	if (size < BLOCK_OVERHEAD || size % 4 || size > MAX_BLOCK)
		return error_set(error, -EINVAL, "a block claims %zu bytes", size);
	err = need(parser, size, error);
	if (err)
		return err;
	if (load(parser, here(parser) + size - 4, 4) != size)
		return error_set(error, -EINVAL, "the two lengths of a block differ");
	body = here(parser) + 8;
	advance(parser, size);
	size -= BLOCK_OVERHEAD;
	if (type == BLOCK_SECTION && (size < 8 || load(parser, body + 4, 2) != 1))
		return error_set(error, -EINVAL, "its version of pcapng is unknown");
	if (type == BLOCK_INTERFACE)
		return add_interface(parser, body, size, error);
	if (type == BLOCK_PACKET || type == BLOCK_SIMPLE_PACKET || type == BLOCK_OBSOLETE_PACKET)
		return read_packet(parser, type, body, size, frame, error);
	return 0;
}

static int take_next(struct capture_parser *parser, struct captured_frame *frame,
		     struct error *error)
{
	int taken = take_file_header(parser, error);

	if (taken)
		return MIN(taken, 0);
	if (load_le32(here(parser)) == BLOCK_SECTION &&
	    (load_le32(here(parser) + 8) == BYTE_ORDER_MAGIC ||
	     load_be(here(parser) + 8, 4) == BYTE_ORDER_MAGIC)) {
		begin_section(parser, true);
		parser->big_endian = load_le32(here(parser) + 8) != BYTE_ORDER_MAGIC;
	}
	if (!parser->begun)
		return error_set(error, -EINVAL, "not a pcap or pcapng file");
	return parser->pcapng ? take_block(parser, frame, error)
			      : take_record(parser, frame, error);
}

int capture_parser_next(struct capture_parser *parser, struct captured_frame *frame,
			struct error *error)
{
	int status;

	do {
		status = parser->window.len >= SHORTEST_HEADER
				 ? 0
				 : refill(parser, SHORTEST_HEADER, error);
		if (status > 0 && !parser->begun)
			return error_set(error, -EINVAL, "not a pcap or pcapng file");
		if (status > 0)
			return parser->window.len ? error_set(error, -ENODATA, "it ends too soon")
						  : 0;
		if (!status)
			status = take_next(parser, frame, error);
	} while (!status);
	return status;
}

int capture_parser_skip_to(struct capture_parser *parser, uint64_t section, struct error *error)
{
	while (parser->position < section) {
		int err = need(parser, 1, error);

		if (err)
			return err;
		advance(parser, MIN(parser->window.len, section - parser->position));
	}
	return 0;
}

void capture_parser_free(struct capture_parser *parser)
{
	free(parser->buffer);
	free(parser->interfaces);
}
