/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * What the tester does with each message that passes: it checks, traces and learns from it.
 * Between the library's own files.
 */

#include "tester/conn.h"

/* The sides of a connection's monitor. */
enum {
	TESTER_SIDE,
	DEVICE_SIDE
};

/* Returns the trace's copy, or NULL if the trace is full. */
const struct wire_msg *tester_record_sent(struct tester_conn *conn, struct wire_msg *sent);

/* Also has the monitor check the message, and queues it in the connection's inbox. */
void tester_deliver(struct tester_conn *conn, const struct wire_msg *msg);
