// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/streams.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "observer/flows.h"

#define TCP_SIZE 20
#define KEY_START "MPA ID Re"
/* Segments that wait for a hole to be filled. Beyond these, the direction is judged no further. */
#define MAX_HELD_SEGMENTS 256
#define MAX_HELD_IN_ALL ((size_t)64 << 20)

enum {
	FIN = 0x01,
	SYN = 0x02,
	RST = 0x04,
	ACK = 0x10
};

struct segment {
	struct segment *next;
	uint64_t frame;
	uint32_t seq;
	size_t len;
	const uint8_t *bytes;
	uint32_t ack;
};

struct direction {
	bool started; /* `next` is the sequence number of the next byte of MPA */
	bool given_up;
	bool has_frame, wants_markers;
	uint32_t next;
	struct segment *held;
	size_t held_count;
	struct mpa_reader *reader;
};

struct stream_flow {
	struct flow flow;
	struct table_entry entry;
	struct ip_endpoint ends[2]; /* by side */
	struct direction directions[2];
	uint32_t syn_seq;
	bool has_syn, rejected;
	uint8_t closings[2]; /* the FIN and RST flags seen from each side */
};

static int32_t distance(uint32_t from, uint32_t to)
{
	return (int32_t)(to - from);
}

static void drop_first_held(struct observer *observer, struct direction *direction)
{
	struct segment *segment = direction->held;

	direction->held = segment->next;
	direction->held_count--;
	observer->held_bytes -= segment->len;
	free(segment);
}

static void give_up(struct observer *observer, struct direction *direction)
{
	direction->given_up = true;
	while (direction->held)
		drop_first_held(observer, direction);
	free(direction->reader);
	direction->reader = NULL;
}

static void hold(struct observer *observer, struct direction *direction,
		 const struct segment *segment)
{
	struct segment **link = &direction->held, *copy;

	if (direction->held_count == MAX_HELD_SEGMENTS || observer->held_bytes > MAX_HELD_IN_ALL) {
		give_up(observer, direction);
		return;
	}
	while (*link && distance((*link)->seq, segment->seq) >= 0)
		link = &(*link)->next;
	copy = alloc_zeroed(sizeof(*copy) + segment->len);
	*copy = (struct segment){ *link, segment->frame, segment->seq, segment->len,
				  memcpy(copy + 1, segment->bytes, segment->len) };
	*link = copy;
	direction->held_count++;
	observer->held_bytes += segment->len;
}

static void take_message(struct observer *observer, struct stream_flow *stream, int side,
			 const struct wire_msg *msg, uint64_t frame)
{
	struct direction *direction = &stream->directions[side];
	bool startup = !direction->has_frame;
	bool framing_holds =
		startup ? mpa_frame_is_valid(msg)
			: msg->type != WIRE_FPDU && !wire_get(msg, F_FPDU_MARKER_ERROR);

	if (msg->type != WIRE_BYTES) {
		observer_check(observer, &stream->flow, side, msg, frame);
	} else if (stream->directions[!side].has_frame) {
		observer_announce(observer, &stream->flow, side, msg, frame);
		observer_report(observer, &stream->flow,
				stream->flow.monitor.sides[!side].sent & ONLY(MPA_REQ)
					? RULE_IWARP_RESPONDER_KEY
					: RULE_IWARP_INITIATOR_KEY,
				frame, "the start-up frame has a wrong key");
	}
	if (startup && msg->type != WIRE_BYTES) {
		direction->has_frame = true;
		direction->wants_markers = wire_get(msg, F_MPA_MARKERS);
		stream->rejected |= msg->type == WIRE_MPA_REP && wire_get(msg, F_MPA_REJECT);
	}
	/* After a reject the stream may carry anything. */
	direction->given_up |= !framing_holds || stream->rejected ||
			       observer_has_reported(&stream->flow, RULE_IWARP_FPDU_CRC_SENT);
}

/* FPDUs can be framed only once the peer has said whether it wants markers. */
static bool must_wait(const struct stream_flow *stream, int side)
{
	return stream->directions[side].has_frame && !stream->directions[!side].has_frame;
}

/* Returns false if the segment, or its end, has to wait. */
static bool consume(struct observer *observer, struct stream_flow *stream, int side,
		    const struct segment *segment)
{
	struct direction *direction = &stream->directions[side];

	if (!direction->started || distance(segment->seq, direction->next) < 0)
		return false;
	if (!direction->reader)
		direction->reader = alloc_zeroed(sizeof(*direction->reader));
	while (!direction->given_up && direction->next - segment->seq < segment->len) {
		size_t old = direction->next - segment->seq, left = segment->len - old;
		const uint8_t *bytes = segment->bytes + old;
		const struct wire_msg *msg;

		if (must_wait(stream, side))
			return false;
		direction->given_up |= stream->rejected && direction->has_frame;
		direction->reader->markers = stream->directions[!side].wants_markers;
		msg = direction->given_up ? NULL : mpa_read(direction->reader, &bytes, &left);
		direction->next = segment->seq + segment->len - left;
		if (msg)
			take_message(observer, stream, side, msg, segment->frame);
	}
	return true;
}

static void drain(struct observer *observer, struct stream_flow *stream, int side)
{
	struct direction *direction = &stream->directions[side];

	while (direction->held && consume(observer, stream, side, direction->held))
		drop_first_held(observer, direction);
	if (direction->given_up)
		give_up(observer, direction);
}

static bool conclude(struct observer *observer, struct flow *flow)
{
	struct stream_flow *stream = (struct stream_flow *)flow;
	const struct monitor_side *sides = flow->monitor.sides;
	uint32_t seen = sides[0].sent | sides[1].sent;
	int responder =
		sides[0].sent & BIT(WIRE_MPA_REP) || sides[1].sent & BIT(WIRE_MPA_REQ) ? 0 : 1;
	unsigned int closings = stream->closings[0] | stream->closings[1];
	const char *ending = closings & RST ? "TCP reset"
			     : closings	    ? "TCP closed"
					    : "no end in the capture";

	table_remove(&observer->table, &stream->entry);
	give_up(observer, &stream->directions[0]);
	give_up(observer, &stream->directions[1]);
	flow->observed.initiator = stream->ends[!responder];
	flow->observed.responder = stream->ends[responder];
	if (seen & BIT(WIRE_MPA_REP))
		flow->observed.outcome = stream->rejected ? OUTCOME_REJECTED : OUTCOME_ESTABLISHED;
	if (stream->rejected || seen & BIT(WIRE_TERMINATE))
		ending = stream->rejected ? "a rejecting Reply" : "a Terminate";
	observer_set_ending(flow, ending);
	return seen;
}

static void make_key(uint8_t key[TABLE_KEY_SIZE], const struct ip_endpoint ends[2])
{
	int order = memcmp(ends[0].addr.bytes, ends[1].addr.bytes, 16);
	int first = order ? order > 0 : ends[0].port > ends[1].port;

	memcpy(key, ends[first].addr.bytes, 16);
	memcpy(key + 16, ends[!first].addr.bytes, 16);
	store_be(key + 32, 8,
		 (uint64_t)'T' << 56 | (uint64_t)ends[first].port << 16 | ends[!first].port);
}

static bool starts_like_a_key(const struct segment *segment, size_t least)
{
	return segment->len >= least &&
	       !memcmp(segment->bytes, KEY_START, MIN(segment->len, strlen(KEY_START)));
}

/*
 * The same ports may have been used again behind a SYN that the capture lacks. The second start-up
 * frame of one connection acknowledges about as much as the first has reached.
 */
static bool is_of_another_connection(const struct stream_flow *stream, int side,
				     const struct segment *segment)
{
	const struct direction *other = &stream->directions[!side];
	bool begun = other->has_frame || (other->reader && other->reader->taken);

	return segment->len && begun && !stream->directions[side].has_frame &&
	       labs(distance(other->next, segment->ack)) > MPA_MAX_ENCODED;
}

static struct stream_flow *find_or_begin(struct observer *observer,
					 const struct ip_endpoint ends[2],
					 const struct segment *segment, uint8_t flags)
{
	bool opens = (flags & (SYN | ACK)) == SYN;
	uint8_t key[TABLE_KEY_SIZE];
	struct stream_flow *stream, *known;

	make_key(key, ends);
	stream = known = table_find(&observer->table, key);
	/* The same ports again, unless the SYN is a repeat or has been overtaken. */
	if (stream && opens &&
	    (stream->has_syn ? stream->syn_seq != segment->seq : stream->flow.ended))
		stream = NULL;
	if (stream && flags & ACK &&
	    is_of_another_connection(stream, !ip_endpoint_equal(&stream->ends[0], &ends[0]),
				     segment))
		stream = NULL;
	if (!stream && (flags & SYN || starts_like_a_key(segment, strlen(KEY_START)))) {
		if (known)
			observer_end_flow(observer, &known->flow);
		stream = observer_add_flow(observer, sizeof(*stream));
		stream->flow.conclude = conclude;
		stream->flow.observed.protocol = "iwarp";
		memcpy(stream->ends, ends, sizeof(stream->ends));
		table_add(&observer->table, &stream->entry, key, stream);
	}
	if (stream && opens) {
		stream->has_syn = true;
		stream->syn_seq = segment->seq;
	}
	return stream;
}

/*
 * MPA starts behind the SYN, or else after some other exchange, where a segment opens with a key.
 */
static void find_start(struct observer *observer, struct stream_flow *stream, int side,
		       const struct segment *segment, uint8_t flags)
{
	struct direction *direction = &stream->directions[side];
	const struct direction *other = &stream->directions[!side];

	if (direction->has_frame)
		return;
	if (flags & SYN && !direction->started) {
		direction->started = true;
		direction->next = segment->seq + 1;
	} else if (starts_like_a_key(segment, strlen(KEY_START)) &&
		   direction->next != segment->seq &&
		   (direction->given_up || !direction->reader || !direction->reader->taken)) {
		free(direction->reader);
		direction->reader = NULL;
		direction->started = true;
		direction->given_up = false;
		direction->next = segment->seq;
	} else if (direction->started && direction->next == segment->seq && segment->len &&
		   !direction->reader && !other->has_frame && !starts_like_a_key(segment, 1)) {
		/* Not MPA, or not yet. If a key comes after all, the connection is found again by
		 * that. */
		give_up(observer, direction);
		if (!other->reader)
			observer_end_flow(observer, &stream->flow);
	}
}

void observer_see_tcp(struct observer *observer, const struct net_packet *packet, size_t missing)
{
	const uint8_t *tcp = packet->payload;
	size_t header = packet->payload_len < TCP_SIZE ? 0 : (size_t)4 * (tcp[12] >> 4);
	struct ip_endpoint ends[2] = { { packet->source }, { packet->destination } };
	struct stream_flow *stream;
	struct segment segment;
	int side;

	if (header < TCP_SIZE || header > packet->payload_len)
		return;
	ends[0].port = load_be(tcp, 2);
	ends[1].port = load_be(tcp + 2, 2);
	segment = (struct segment){ NULL,
				    observer->frame,
				    load_be(tcp + 4, 4),
				    tcp[13] & (SYN | RST) ? 0 : packet->payload_len - header,
				    tcp + header,
				    load_be(tcp + 8, 4) };
	stream = find_or_begin(observer, ends, &segment, tcp[13]);
	if (!stream)
		return;
	side = !ip_endpoint_equal(&stream->ends[0], &ends[0]);
	stream->flow.observed.last_frame = observer->frame;

	find_start(observer, stream, side, &segment, tcp[13]);
	if (segment.len && !stream->directions[side].given_up) {
		observer->cut_short += missing > 0;
		if (!consume(observer, stream, side, &segment))
			hold(observer, &stream->directions[side], &segment);
		/* A start-up frame from either side may release the other's FPDUs. */
		drain(observer, stream, side);
		drain(observer, stream, !side);
		drain(observer, stream, side);
	}
	stream->closings[side] |= tcp[13] & (FIN | RST);
	if (tcp[13] & RST || (stream->closings[0] && stream->closings[1]))
		observer_end_flow(observer, &stream->flow);
}
