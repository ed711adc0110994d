// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "iwarp/stream.h"

/* Some hardware treats STag 0 specially, even in an empty message. */
#define HARMLESS_STAG 1

void mpa_stream_fill(const struct mpa_stream *stream, enum wire_type type, struct wire_msg *fpdu)
{
	wire_init(fpdu, type);
	if (wire_has(fpdu, F_DDP_MSN))
		wire_set(fpdu, F_DDP_MSN, stream->sent[wire_get(fpdu, F_DDP_QUEUE)] + 1);

	if (type == WIRE_WRITE) {
		wire_set(fpdu, F_DDP_STAG, HARMLESS_STAG);
	} else if (type == WIRE_READ_REQ) {
		wire_set(fpdu, F_READ_SINK_STAG, HARMLESS_STAG);
		wire_set(fpdu, F_READ_SOURCE_STAG, HARMLESS_STAG);
	} else if (type == WIRE_READ_RESP) {
		wire_set(fpdu, F_DDP_STAG, stream->sink_stag);
		wire_set(fpdu, F_DDP_OFFSET, stream->sink_offset);
	}
}

void mpa_stream_learn(struct mpa_stream *stream, const struct wire_msg *msg, bool sent)
{
	if (!stream->started[sent] && wire_has(msg, F_MPA_REVISION)) {
		*(sent ? &stream->own : &stream->peers) = mpa_terms_read(msg);
		stream->reader.markers = stream->own.markers;
		stream->writer.markers = stream->peers.markers;
	}
	stream->started[sent] |= msg->len > 0;
	if (wire_has(msg, F_DDP_MSN) && wire_is_legal(msg, F_DDP_QUEUE) &&
	    wire_get(msg, F_DDP_LAST))
		(sent ? stream->sent : stream->received)[wire_get(msg, F_DDP_QUEUE)]++;
	if (msg->type == WIRE_READ_REQ && !sent) {
		stream->sink_stag = wire_get(msg, F_READ_SINK_STAG);
		stream->sink_offset = wire_get(msg, F_READ_SINK_OFFSET);
	}
}

static enum mpa_error check_untagged(const struct mpa_stream *stream, const struct wire_msg *fpdu)
{
	uint64_t queue = wire_get(fpdu, F_DDP_QUEUE);
	struct wire_msg usual;

	wire_init(&usual, fpdu->type);
	if (queue != wire_get(&usual, F_DDP_QUEUE))
		return MPA_ERROR_QUEUE;
	if (wire_get(fpdu, F_DDP_MSN) != stream->received[queue] + 1)
		return MPA_ERROR_MSN;
	if (wire_get(fpdu, F_DDP_MESSAGE_OFFSET) >= WIRE_MAX_SIZE)
		return MPA_ERROR_OFFSET;
	if (fpdu->type == WIRE_READ_REQ && wire_get(fpdu, F_READ_SIZE))
		return MPA_ERROR_READ_STAG;
	return MPA_NO_ERROR;
}

enum mpa_error mpa_stream_check(const struct mpa_stream *stream, const struct wire_msg *fpdu)
{
	bool tagged = wire_get(fpdu, F_DDP_TAGGED);
	size_t len;

	if ((stream->own.crc || stream->peers.crc) && wire_get(fpdu, F_FPDU_CRC_ERROR))
		return MPA_ERROR_CRC;
	/* The reserved half and the two low bits of a marker are to be ignored. */
	if (wire_get(fpdu, F_FPDU_MARKER_ERROR) & 0xfffc)
		return MPA_ERROR_MARKER;
	if (!wire_is_legal(fpdu, F_DDP_VERSION))
		return tagged ? MPA_ERROR_TAGGED_VERSION : MPA_ERROR_UNTAGGED_VERSION;
	if (!wire_is_legal(fpdu, F_RDMAP_VERSION))
		return MPA_ERROR_RDMAP_VERSION;
	if (fpdu->type == WIRE_FPDU)
		return MPA_ERROR_OPCODE;
	if (!tagged)
		return check_untagged(stream, fpdu);
	wire_get_bytes(fpdu, F_DDP_TAGGED_PAYLOAD, &len);
	return len ? MPA_ERROR_STAG : MPA_NO_ERROR;
}
