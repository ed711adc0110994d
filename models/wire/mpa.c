// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "wire/mpa.h"

#include <isa-l/crc.h>

#include "base/minmax.h"

#define MARKER_SPACING 512
#define MARKER_SIZE 4
#define CRC_SIZE 4
#define LENGTH_SIZE 2
#define SHORTEST_ULPDU 14
/* In the first two bytes of a ULPDU: the versions of DDP and RDMAP, and their reserved bits. */
#define FIXED_BITS 0x3ff0
#define FIXED_VALUE 0x0140
#define CRC_START 0xffffffffu

static size_t padded(size_t len)
{
	return (len + 3) & ~(size_t)3;
}

bool mpa_frame_is_valid(const struct wire_msg *frame)
{
	return wire_has(frame, F_MPA_PRIVATE_LENGTH) &&
	       wire_classify_startup(frame) == frame->type &&
	       wire_is_legal(frame, F_MPA_REVISION) && wire_is_legal(frame, F_MPA_PRIVATE_LENGTH) &&
	       frame->len == MPA_HEADER_SIZE + wire_get(frame, F_MPA_PRIVATE_LENGTH) &&
	       (!wire_get(frame, F_MPA_ENHANCED) ||
		(wire_has(frame, F_MPA_ORD) && wire_get(frame, F_MPA_REVISION) > 1));
}

/* ISA-L does not change the bytes, although it asks for the right to. */
static uint32_t add_to_crc(uint32_t crc, const uint8_t *bytes, size_t len)
{
	return crc32_iscsi((uint8_t *)bytes, (int)len, crc);
}

bool mpa_starts_with_fpdu(const uint8_t *bytes, size_t len)
{
	size_t ulpdu = len < LENGTH_SIZE ? 0 : load_be(bytes, LENGTH_SIZE);
	size_t end = padded(LENGTH_SIZE + ulpdu);

	if (ulpdu < SHORTEST_ULPDU || end + CRC_SIZE > len ||
	    (load_be(bytes + LENGTH_SIZE, 2) & FIXED_BITS) != FIXED_VALUE)
		return false;
	return !load_le32(bytes + end) ||
	       load_le32(bytes + end) == (uint32_t)~add_to_crc(CRC_START, bytes, end);
}

struct encoding {
	struct mpa_writer *writer;
	uint8_t *out;
	size_t len;
	uint32_t marker_error;
};

static void put_marker_if_due(struct encoding *enc, uint32_t distance)
{
	if (!enc->writer->markers || enc->writer->offset % MARKER_SPACING)
		return;
	store_be(enc->out + enc->len, MARKER_SIZE, distance ^ enc->marker_error);
	enc->len += MARKER_SIZE;
	enc->writer->offset += MARKER_SIZE;
}

size_t mpa_write(struct mpa_writer *writer, const struct wire_msg *msg,
		 uint8_t out[MPA_MAX_ENCODED])
{
	struct encoding enc = { writer, out, 0, wire_get(msg, F_FPDU_MARKER_ERROR) };
	uint32_t start, pad = wire_get(msg, F_FPDU_PAD);
	size_t end = padded(msg->len);

	if (!wire_type_is_fpdu(msg->type)) {
		memcpy(out, msg->data, msg->len);
		return msg->len;
	}
	put_marker_if_due(&enc, 0);
	start = writer->offset;
	for (size_t i = 0; i < end; i++) {
		out[enc.len++] = i < msg->len ? msg->data[i] : (uint8_t)(pad >> 8 * (end - 1 - i));
		writer->offset++;
		put_marker_if_due(&enc, writer->offset - start);
	}
	store_le32(out + enc.len, ~crc32_iscsi(out, (int)enc.len, CRC_START) ^
					  (uint32_t)wire_get(msg, F_FPDU_CRC_ERROR));
	writer->offset += CRC_SIZE;
	return enc.len + CRC_SIZE;
}

struct mpa_reader mpa_reader_of_fpdus(const struct mpa_writer *writer)
{
	return (struct mpa_reader){ writer->markers, .in_fpdus = true, .offset = writer->offset,
				    .crc = CRC_START };
}

static void keep(struct mpa_reader *reader, uint8_t byte)
{
	if (!reader->taken)
		reader->msg = (struct wire_msg){ 0 };
	if (reader->msg.len < WIRE_MAX_SIZE)
		reader->msg.data[reader->msg.len++] = byte;
}

static bool finish(struct mpa_reader *reader, enum wire_type type)
{
	reader->msg.type = type;
	reader->taken = 0;
	reader->crc = CRC_START;
	reader->marker_error = reader->pad = 0;
	return true;
}

static bool take_startup_byte(struct mpa_reader *reader, uint8_t byte)
{
	enum wire_type type;
	size_t promised;

	keep(reader, byte);
	if (++reader->taken < MPA_HEADER_SIZE)
		return false;
	type = wire_classify_startup(&reader->msg);
	promised = wire_get(&reader->msg, F_MPA_PRIVATE_LENGTH);
	reader->lost = type == WIRE_BYTES || promised > MPA_MAX_PRIVATE;
	if (!reader->lost && reader->taken < MPA_HEADER_SIZE + promised)
		return false;
	reader->in_fpdus = true;
	return finish(reader, type);
}

static void take_marker_byte(struct mpa_reader *reader, uint8_t byte)
{
	uint32_t place = reader->offset - reader->offset % MARKER_SPACING;

	reader->marker = reader->marker << 8 | byte;
	if (reader->offset - place == MARKER_SIZE - 1)
		reader->marker_error |=
			reader->marker ^ (reader->taken ? place - reader->start : 0);
	reader->crc = crc32_iscsi(&byte, 1, reader->crc);
}

static bool take_fpdu_byte(struct mpa_reader *reader, uint8_t byte)
{
	size_t size = LENGTH_SIZE;

	if (!reader->taken)
		reader->start = reader->offset;
	if (reader->taken >= LENGTH_SIZE)
		size += wire_get(&reader->msg, F_FPDU_LENGTH);

	if (reader->taken < size)
		keep(reader, byte);
	else if (reader->taken < padded(size))
		reader->pad = reader->pad << 8 | byte;
	if (reader->taken < padded(size))
		reader->crc = crc32_iscsi(&byte, 1, reader->crc);
	else
		reader->crc_field = reader->crc_field >> 8 | (uint32_t)byte << 24;

	if (++reader->taken < padded(size) + CRC_SIZE)
		return false;
	wire_set(&reader->msg, F_FPDU_CRC_ERROR, ~reader->crc ^ reader->crc_field);
	wire_set(&reader->msg, F_FPDU_PAD, reader->pad);
	wire_set(&reader->msg, F_FPDU_MARKER_ERROR, reader->marker_error);
	return finish(reader, wire_classify_fpdu(&reader->msg));
}

static bool take_byte(struct mpa_reader *reader, uint8_t byte, bool last)
{
	bool done = false;

	if (reader->lost) {
		keep(reader, byte);
		return (++reader->taken == WIRE_MAX_SIZE || last) && finish(reader, WIRE_BYTES);
	}
	if (!reader->in_fpdus)
		return take_startup_byte(reader, byte);
	if (reader->markers && reader->offset % MARKER_SPACING < MARKER_SIZE)
		take_marker_byte(reader, byte);
	else
		done = take_fpdu_byte(reader, byte);
	reader->offset++;
	return done;
}

/* Takes at once all of a ULPDU that has come, up to any marker. Returns how much that is. */
static size_t take_ulpdu(struct mpa_reader *reader, const uint8_t *bytes, size_t len)
{
	size_t size, kept, place = reader->offset % MARKER_SPACING;

	if (!reader->in_fpdus || reader->lost || reader->taken < LENGTH_SIZE)
		return 0;
	size = LENGTH_SIZE + load_be(reader->msg.data, LENGTH_SIZE);
	if (reader->taken >= size || (reader->markers && place < MARKER_SIZE))
		return 0;
	len = MIN(len, size - reader->taken);
	if (reader->markers)
		len = MIN(len, MARKER_SPACING - place);
	kept = MIN(len, WIRE_MAX_SIZE - reader->msg.len);
	memcpy(reader->msg.data + reader->msg.len, bytes, kept);
	reader->msg.len += kept;
	reader->crc = add_to_crc(reader->crc, bytes, len);
	reader->taken += len;
	reader->offset += len;
	return len;
}

const struct wire_msg *mpa_read(struct mpa_reader *reader, const uint8_t **bytes, size_t *len)
{
	while (*len) {
		size_t taken = take_ulpdu(reader, *bytes, *len);

		*bytes += taken;
		*len -= taken;
		if (taken)
			continue;
		--*len;
		if (take_byte(reader, *(*bytes)++, !*len))
			return &reader->msg;
	}
	return NULL;
}

const struct wire_msg *mpa_read_rest(struct mpa_reader *reader)
{
	if (!reader->taken)
		return NULL;
	reader->lost = true;
	finish(reader, WIRE_BYTES);
	return &reader->msg;
}
