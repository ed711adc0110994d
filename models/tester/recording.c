// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tester/recording.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "wire/roce.h"

#define TCP_HEADER_SIZE 20

/* The payload of a TCP segment, or a RoCE packet from its BTH on, without the ICRC. */
struct recorded_packet {
	bool is_tcp, recalled;
	struct ip_endpoint from, to;
	uint32_t seq, icrc_error;
	size_t len;
	uint8_t bytes[NET_MAX_FRAME];
};

/* Returns 0, or -ENOMSG if the frame carries neither. */
static int parse_frame(struct recorded_packet *parsed, const uint8_t *frame, size_t len)
{
	struct net_packet packet;
	struct net_frame plain;
	size_t header = NET_UDP_SIZE, trailer = ROCE_ICRC_SIZE;

	if (len > NET_MAX_FRAME)
		return -ENOMSG;
	if (net_frame_strip_tag(&plain, frame, len, NET_VLAN_ID)) {
		frame = plain.bytes;
		len = plain.len;
	}
	if (net_packet_parse(&packet, frame, len) || packet.payload_len < TCP_HEADER_SIZE)
		return -ENOMSG;
	*parsed = (struct recorded_packet){
		.is_tcp = packet.protocol == NET_TCP,
		.from = { packet.source, load_be(packet.payload, 2) },
		.to = { packet.destination, load_be(packet.payload + 2, 2) },
	};
	if (parsed->is_tcp) {
		parsed->seq = load_be(packet.payload + 4, 4);
		header = (size_t)4 * (packet.payload[12] >> 4);
		trailer = 0;
	} else if (packet.protocol == NET_UDP && parsed->to.port == ROCE_UDP_PORT &&
		   packet.payload_len >= header + ROCE_HEADERS_SIZE + trailer) {
		parsed->icrc_error = roce_icrc(packet.whole, packet.whole_len) ^
				     load_le32(packet.whole + packet.whole_len - trailer);
	} else {
		return -ENOMSG;
	}
	if (packet.payload_len <= header + trailer)
		return -ENOMSG;
	parsed->len = packet.payload_len - header - trailer;
	memcpy(parsed->bytes, packet.payload + header, parsed->len);
	return 0;
}

void recording_add(struct recording *recording, const uint8_t *frame, size_t len)
{
	struct recorded_packet packet;

	if (!parse_frame(&packet, frame, len))
		*ARRAY_PUSH(recording->packets, recording->count) = packet;
}

static bool same_field(const struct wire_msg *one, const struct wire_msg *other,
		       enum wire_field_id id)
{
	struct text values[2] = { { 0 }, { 0 } };
	const struct wire_msg *msgs[] = { one, other };
	bool same;

	for (int i = 0; i < 2; i++) {
		const uint8_t *bytes;
		size_t len;

		if (!wire_has(msgs[i], id))
			continue;
		if (wire_field(id)->kind < WIRE_KIND_BYTES) {
			wire_print_value(&values[i], msgs[i], id);
		} else {
			bytes = wire_get_bytes(msgs[i], id, &len);
			text_add_hex(&values[i], bytes, len);
		}
	}
	same = !strcmp(text_str(&values[0]), text_str(&values[1]));
	text_free(&values[0]);
	text_free(&values[1]);
	return same;
}

/* A scripted MAD is the first that has its kind, its length and its sender's id. */
static void recall_mad(struct recording *recording, struct wire_msg *msg, size_t limit)
{
	size_t len = MIN(msg->len, limit);

	for (size_t i = 0; i < recording->count; i++) {
		struct recorded_packet *packet = &recording->packets[i];
		struct wire_msg recorded;

		if (packet->is_tcp || packet->recalled || packet->len != ROCE_HEADERS_SIZE + len)
			continue;
		recorded = *msg;
		memcpy(recorded.envelope, packet->bytes, ROCE_HEADERS_SIZE);
		memcpy(recorded.data, packet->bytes + ROCE_HEADERS_SIZE, len);
		wire_set(&recorded, F_ICRC_ERROR, packet->icrc_error);
		if (wire_get(&recorded, F_MAD_ATTRIBUTE) == wire_get(msg, F_MAD_ATTRIBUTE) &&
		    wire_get(&recorded, F_LOCAL_ID) == wire_get(msg, F_LOCAL_ID)) {
			packet->recalled = true;
			*msg = recorded;
			return;
		}
	}
	*ARRAY_PUSH(recording->missing, recording->missing_count) = *msg;
	recording->missing[recording->missing_count - 1].len = len;
}

/* Copies a stream's bytes from @seq on, up to its first gap. Returns how many there are. */
static size_t read_stream(const struct recording *recording, const struct ip_endpoint *from,
			  const struct ip_endpoint *to, uint32_t seq, uint8_t *out, size_t room)
{
	size_t len = 0;

	for (size_t i = 0; i < recording->count && len < room; i++) {
		const struct recorded_packet *packet = &recording->packets[i];
		size_t start = (uint32_t)(seq + len - packet->seq), more;

		if (!packet->is_tcp || start >= packet->len ||
		    !ip_endpoint_equal(&packet->from, from) || !ip_endpoint_equal(&packet->to, to))
			continue;
		more = MIN(packet->len - start, room - len);
		memcpy(out + len, packet->bytes + start, more);
		len += more;
	}
	return len;
}

/* Where the recorded bytes are no whole frame of the same type, only their length is known. */
static void recall_from_stream(const struct recording *recording, const struct tester_conn *conn,
			       struct wire_msg *msg, size_t limit)
{
	const struct tcp_conn *tcp = conn->tcp;
	uint8_t composed[MPA_MAX_ENCODED], recorded[MPA_MAX_ENCODED];
	struct mpa_writer writer = conn->stream.writer;
	bool is_fpdu = wire_type_is_fpdu(msg->type);
	struct mpa_reader reader =
		is_fpdu ? mpa_reader_of_fpdus(&writer) : (struct mpa_reader){ 0 };
	size_t whole = mpa_write(&writer, msg, composed), len = MIN(whole, limit);
	size_t there =
		read_stream(recording, &tcp->local, &tcp->remote,
			    tcp_next_queued(tcp) + conn->unsent.len, recorded, sizeof(recorded));
	const uint8_t *bytes = recorded;
	const struct wire_msg *decoded = NULL;
	size_t left = there;

	if (!memcmp(composed, recorded, MIN(len, there)))
		return;
	if (len == whole && (is_fpdu || mpa_frame_is_valid(msg)))
		decoded = mpa_read(&reader, &bytes, &left);
	if (decoded && decoded->type == msg->type)
		*msg = *decoded;
	else if (!is_fpdu)
		memcpy(msg->data, recorded, MIN(len, there));
}

int recording_recall(struct recording *recording, const struct tester_conn *conn,
		     struct wire_msg *msg, const bool named[WIRE_FIELD_COUNT], size_t limit)
{
	const struct wire_msg composed = *msg;

	if (wire_type_protocol(msg->type) == WIRE_IBCM)
		recall_mad(recording, msg, limit);
	else if (conn->tcp && conn->tcp->phase != TCP_PHASE_CLOSED && !conn->tcp->fin_wanted)
		recall_from_stream(recording, conn, msg, limit);
	for (int id = 0; id < WIRE_FIELD_COUNT; id++)
		if (named[id] && !same_field(&composed, msg, id))
			return -EBADMSG;
	return 0;
}

bool recording_lacks(const struct recording *recording, const uint8_t *frame, size_t len)
{
	struct recorded_packet now;

	if (parse_frame(&now, frame, len))
		return false;
	if (now.is_tcp)
		return !read_stream(recording, &now.from, &now.to, now.seq, now.bytes, 1);
	for (size_t i = 0; i < recording->missing_count; i++) {
		const struct wire_msg *mad = &recording->missing[i];

		if (now.len == ROCE_HEADERS_SIZE + mad->len &&
		    !memcmp(now.bytes + ROCE_HEADERS_SIZE, mad->data, mad->len))
			return true;
	}
	return false;
}

void recording_free(struct recording *recording)
{
	free(recording->packets);
	free(recording->missing);
}
