// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is what a hostile device might send: a frame, a MAD or a TCP stream. */
#include "base/minmax.h"
#include "model/model.h"
#include "targets/entry.h"
#include "tester/mads.h"
#include "tester/record.h"
#include "tester/tester.h"

static void discard_frame(void *link, const uint8_t *frame, size_t len)
{
}

static void discard_finding(void *owner, enum rule_id rule, const char *detail)
{
}

static void deliver_and_print(struct tester_conn *conn, const struct wire_msg *msg)
{
	struct text text = { 0 };

	tester_deliver(conn, msg);
	wire_print(&text, msg, true);
	text_free(&text);
}

static void feed_mad(struct tester_conn *conn, const uint8_t *bytes, size_t len)
{
	struct wire_msg mad = { .len = MIN(len, WIRE_MAX_SIZE) };

	memcpy(mad.data, bytes, mad.len);
	mad.type = wire_classify_mad(&mad);
	tester_receive_mad(conn->tester, &conn->ib.peer.gid, &mad);
	deliver_and_print(conn, &mad);
}

static void feed_stream(struct tester_conn *conn, const uint8_t *bytes, size_t len, bool markers)
{
	const struct wire_msg *msg;
	struct wire_msg request;

	tester_fill(conn, WIRE_MPA_REQ, &request);
	wire_set(&request, F_MPA_MARKERS, markers);
	tester_send(conn, &request, SIZE_MAX);
	while ((msg = mpa_read(&conn->stream.reader, &bytes, &len)))
		deliver_and_print(conn, msg);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	enum {
		FRAME,
		MAD,
		STREAM,
		STREAM_WITH_MARKERS,
		KINDS
	} kind = len ? input[0] % KINDS : KINDS;
	struct target target = target_model(kind <= MAD ? WIRE_IBCM : WIRE_IWARP);
	struct tester_conn *conn;
	struct tester tester;

	tester_init(&tester, target.protocol, &target.tester, &target.device, 1);
	tester.host.transmit = discard_frame;
	tester.sink.broken = discard_finding;
	conn = tester_new_conn(&tester, false);
	if (kind == FRAME)
		net_host_input(&tester.host, input + 1, len - 1);
	else if (kind == MAD)
		feed_mad(conn, input + 1, len - 1);
	else if (kind != KINDS)
		feed_stream(conn, input + 1, len - 1, kind == STREAM_WITH_MARKERS);
	tester_free(&tester);
	return 0;
}
