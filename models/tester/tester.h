/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The scripted far end. It knows what the reference would send on each connection, but sends only
 * when told to. What the device sends is judged, sorted by connection and queued.
 */

#include "ibcm/conn.h"
#include "iwarp/stream.h"
#include "net/tcp.h"
#include "rules/monitor.h"
#include "rules/trace.h"

#define TESTER_MAX_CONNS 2000

/* Above this many ids from its first, a session has none. */
#define TESTER_ID_RANGE 8192
/* Below the ports that Linux picks by itself, and above most well-known ones. */
#define TESTER_FIRST_PORT 10000
#define TESTER_PORT_COUNT 22000

/* Service ids outside every IP port space, so that no IP CM header goes with them. */
#define TESTER_PLAIN_SERVICES ((uint64_t)0x10d7 << 48)

/* The first ids of earlier sessions with a device, which may still be retrying their messages. */
struct tester_past {
	uint32_t *first_ids;
	size_t count;
};

struct tester_arrival {
	const struct wire_msg *msg;
	nsec_t time;
};

struct tester_conn {
	struct tester *tester;
	int index; /* its number in the trace */
	/* It holds the addresses and ports of an iWARP connection too. */
	struct ibcm_conn ib;
	struct monitor monitor;
	uint64_t last_use;
	bool expects_connect;

	struct tcp_conn *tcp;
	bool expects_syn;
	enum net_syn_answer syn_answer;
	struct mpa_stream stream;
	struct text unsent;

	struct tester_arrival *inbox;
	size_t inbox_count, inbox_taken;
};

struct tester {
	enum wire_protocol protocol;
	struct net_host host;
	struct net_identity device;
	struct trace trace;
	struct rule_sink sink;
	struct monitor_inputs inputs;
	struct tester_conn **conns;
	size_t conn_count;
	struct ibcm *sharer; /* a CM on the same host, which gets the MADs that are its own */

	struct tester_past *past; /* may be null */

	uint64_t service_base; /* with a port, it makes a service id */
	uint64_t guid, uses;
	uint32_t next_id;
	unsigned int next_port;
	uint32_t probe_id;
	struct tcp_conn *probe_tcp;
	bool probe_answered;
	bool hung_up;

	/*
	 * A fuzzer may give connections each other's ids, or start two under one name. Then
	 * nobody can tell whose a MAD of the device is; nor, after a start-up frame made of pieces
	 * or of the wrong kind, what terms it has read. A written scenario sees to that itself.
	 */
	bool fuzzing, tangled;
};

/* The caller then sets host.transmit, host.link and sink. All ids and ports come from @seed. */
void tester_init(struct tester *tester, enum wire_protocol protocol,
		 const struct net_identity *self, const struct net_identity *device, uint64_t seed);

/* A port that this tester has not handed out before, for use on either host. */
uint16_t tester_new_port(struct tester *tester);

/* Returns NULL beyond TESTER_MAX_CONNS. */
struct tester_conn *tester_new_conn(struct tester *tester, bool ipv6);
void tester_move_to_vlan(struct tester_conn *conn);

/* The device is about to connect to this connection's port. */
void tester_expect_connect(struct tester_conn *conn);

void tester_answer_syns(struct tester_conn *conn, enum net_syn_answer answer);

/* The connection will go to this port of the device. */
void tester_aim(struct tester_conn *conn, uint16_t device_port);
void tester_open_tcp(struct tester_conn *conn);

/* The message of @type that the reference would send now. */
void tester_fill(const struct tester_conn *conn, enum wire_type type, struct wire_msg *msg);

/* Makes the fields that a scenario left out fit those that it @named and has set. */
void tester_reconcile(const struct tester_conn *conn, struct wire_msg *msg,
		      const bool named[WIRE_FIELD_COUNT]);

/*
 * Sends the first @limit bytes of a MAD, or FIN or RST. Anything else is only encoded, cut to
 * @limit bytes and added to `unsent`. Returns the trace's copy, or NULL if the trace is full.
 */
const struct wire_msg *tester_send(struct tester_conn *conn, const struct wire_msg *msg,
				   size_t limit);

/* A field by which a MAD could have the device send to a third host, or -ENOENT. */
int tester_stray_address(const struct tester *tester, const struct wire_msg *mad);

/* What any device may send ahead of these answers. Both are masks of message types. */
uint32_t tester_harmless_before(uint32_t answers);

/* Sends up to @len unsent bytes. They are lost if the device has reset the connection. */
void tester_flush(struct tester_conn *conn, size_t len);

/* Sends something that the device must refuse, behind all else. The refusal sets probe_answered. */
void tester_probe(struct tester *tester, bool ipv6);

/* Ends the judging, resets all TCP connections, and from now on answers each DREQ. */
void tester_hang_up(struct tester *tester);

/* For a device that has no agent to destroy its ids: ends each connection from our side. */
void tester_say_goodbye(struct tester *tester);
void tester_free(struct tester *tester);

/* Between the files of tester/. */
void tester_deliver(struct tester_conn *conn, const struct wire_msg *msg);
void tester_receive_mad(void *owner, const struct ip_addr *from, const struct wire_msg *mad);
void tester_probe_with_mad(struct tester *tester, const struct ip_endpoint *unused);
void tester_probe_with_syn(struct tester *tester, const struct ip_endpoint *unused);
void tester_listen(struct tester_conn *conn);
