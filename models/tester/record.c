// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tester/record.h"

#include "base/alloc.h"

static void learn(struct tester_conn *conn, const struct wire_msg *msg, bool sent)
{
	struct ip_addr self = conn->ib.self.gid, peer = conn->ib.peer.gid;

	if (conn->tester->protocol == WIRE_IWARP) {
		mpa_stream_learn(&conn->stream, msg, sent);
		return;
	}
	ibcm_conn_learn(&conn->ib, msg, sent);
	/* Whatever path a REQ names, packets go to the device and nowhere else. */
	conn->ib.self.gid = self;
	conn->ib.peer.gid = peer;
}

/* The device goes by a MAD's header, which a scenario may have changed to another type. */
static void pass_to_monitor(struct tester_conn *conn, struct wire_msg *sent)
{
	enum wire_type meant = sent->type;

	if (conn->tester->protocol == WIRE_IBCM)
		sent->type = wire_classify_mad(sent);
	monitor_see(&conn->monitor, TESTER_SIDE, sent, NULL);
	sent->type = meant;
}

const struct wire_msg *tester_record_sent(struct tester_conn *conn, struct wire_msg *sent)
{
	struct tester *tester = conn->tester;

	learn(conn, sent, true);
	pass_to_monitor(conn, sent);
	monitor_count_input(&tester->inputs, sent);
	conn->last_use = ++tester->uses;
	return trace_add_message(&tester->trace, tester->host.now, TRACE_TO_DEVICE, conn->index,
				 sent);
}

void tester_deliver(struct tester_conn *conn, const struct wire_msg *msg)
{
	struct tester *tester = conn->tester;
	struct tester_arrival arrival = { .time = tester->host.now };

	if (tester->hung_up || tester->trace.overflowed)
		return;
	/* A message on any of our connections may have named this one. */
	conn->monitor.inputs = &tester->inputs;
	conn->monitor.tangled = tester->fuzzing && tester->tangled;
	conn->monitor.raw_private = tester->service_base == TESTER_PLAIN_SERVICES;
	monitor_see(&conn->monitor, DEVICE_SIDE, msg, &tester->sink);
	learn(conn, msg, false);
	arrival.msg = trace_add_message(&tester->trace, arrival.time, TRACE_FROM_DEVICE,
					conn->index, msg);
	if (arrival.msg)
		*ARRAY_PUSH(conn->inbox, conn->inbox_count) = arrival;
}
