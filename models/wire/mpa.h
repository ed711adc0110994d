/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* One direction of an MPA stream: a start-up frame, then FPDUs with CRCs and perhaps markers. */

#include "wire/wire.h"

#define MPA_HEADER_SIZE 20
#define MPA_MAX_PRIVATE 512
#define MPA_ENHANCED_SIZE 4
#define MPA_DEPTH_UNSET 0x3fff /* an IRD or ORD that is left to the application */
#define MPA_MAX_ENCODED (WIRE_MAX_SIZE + 64)

struct mpa_writer {
	bool markers;
	uint32_t offset; /* from the end of the start-up frame */
};

struct mpa_reader {
	bool markers;
	bool in_fpdus; /* the start-up frame is behind us */
	bool lost;     /* it was malformed, so nothing after it can be framed */
	uint32_t offset;
	/* The frame in progress: */
	size_t taken;	/* bytes so far, markers aside */
	uint32_t start; /* offset of its length field */
	uint32_t crc, crc_field, marker, marker_error, pad;
	struct wire_msg msg;
};

/* Whether a Request or Reply has its key, a known revision and a length that fits. */
bool mpa_frame_is_valid(const struct wire_msg *frame);

/* Whether these bytes, of a stream whose start is unknown, open with a whole FPDU. */
bool mpa_starts_with_fpdu(const uint8_t *bytes, size_t len);

/* Encodes a message for the stream and returns its size. Only FPDUs get any framing. */
size_t mpa_write(struct mpa_writer *writer, const struct wire_msg *msg,
		 uint8_t out[MPA_MAX_ENCODED]);

/* A reader for the FPDUs that @writer encodes from now on. */
struct mpa_reader mpa_reader_of_fpdus(const struct mpa_writer *writer);
/*
 * Consumes bytes up to the end of the next message and returns it, or NULL if they ran out
 * first. The message lasts until the next call. An FPDU longer than WIRE_MAX_SIZE is checked
 * whole and kept in part. A start-up frame with a bad key, and all that follows, comes as BYTES.
 */
const struct wire_msg *mpa_read(struct mpa_reader *reader, const uint8_t **bytes, size_t *len);

/* Gives up on a frame that is only partly there: returns what came of it as BYTES, or NULL. */
const struct wire_msg *mpa_read_rest(struct mpa_reader *reader);
