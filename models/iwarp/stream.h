/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* One end's view of an MPA stream: the terms, the framing of both directions, and the MSNs. */

#include "iwarp/terms.h"

#define MPA_QUEUES 3

struct mpa_stream {
	struct mpa_terms own, peers;
	bool started[2]; /* by the peer, and by this end: only a first message sets terms */
	struct mpa_writer writer;
	struct mpa_reader reader;
	uint32_t sent[MPA_QUEUES], received[MPA_QUEUES]; /* whole messages on each DDP queue */
	uint64_t sink_stag, sink_offset;		 /* of the peer's last Read */
};

/* The layer, type and code of a Terminate, as its first two bytes. */
enum mpa_error {
	MPA_NO_ERROR = -1,
	MPA_ERROR_READ_STAG = 0x0100,
	MPA_ERROR_RDMAP_VERSION = 0x0205,
	MPA_ERROR_OPCODE = 0x0206,
	MPA_ERROR_STAG = 0x1100,
	MPA_ERROR_TAGGED_VERSION = 0x1104,
	MPA_ERROR_QUEUE = 0x1201,
	MPA_ERROR_MSN = 0x1203,
	MPA_ERROR_OFFSET = 0x1204,
	MPA_ERROR_UNTAGGED_VERSION = 0x1206,
	MPA_ERROR_CRC = 0x2002,
	MPA_ERROR_MARKER = 0x2003,
	MPA_ERROR_IRD = 0x2006,
	MPA_ERROR_RTR = 0x2007,
};

/* Makes the empty FPDU of @type that this end would send next. */
void mpa_stream_fill(const struct mpa_stream *stream, enum wire_type type, struct wire_msg *fpdu);

/* Records what a message that this end @sent, or else received, means for the stream. */
void mpa_stream_learn(struct mpa_stream *stream, const struct wire_msg *msg, bool sent);

/* What is wrong with a received FPDU, for an end that has registered no memory. */
enum mpa_error mpa_stream_check(const struct mpa_stream *stream, const struct wire_msg *fpdu);
