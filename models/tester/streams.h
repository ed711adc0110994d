/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The tester's TCP connections, and the messages that arrive on them. */

#include "tester/conn.h"

void tester_answer_syns(struct tester_conn *conn, enum net_syn_answer answer);

void tester_open_tcp(struct tester_conn *conn);

/* Sends up to @len unsent bytes. They are lost if the device has reset the connection. */
void tester_flush(struct tester_conn *conn, size_t len);

/* Between the library's own files. */
void tester_listen(struct tester_conn *conn);
void tester_probe_with_syn(struct tester *tester, const struct ip_endpoint *unused);
