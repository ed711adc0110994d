// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/peer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "observer/observer.h"
#include "os/clock.h"
#include "os/interrupt.h"

#define DEPTH 1
#define RETRIES 7
#define LINGER_TIME (300 * MSEC) /* for the last DREP or FIN to pass */

struct attempt {
	size_t number;
	nsec_t disconnect_at;
	bool established;
};

struct peer {
	const struct peer_options *options;
	struct port *port;
	struct recorder *recorder;
	struct peer_outcome *outcome;
	struct net_host host;
	struct rdmacm cm;
	struct rdmacm_params params;
	struct observer observer;
	size_t started;
};

static void capture_frame(struct peer *peer, const uint8_t *frame, size_t len)
{
	if (peer->recorder)
		recorder_add(peer->recorder, peer->host.now, frame, len);
	observer_see(&peer->observer, LINK_ETHERNET, frame, len);
}

static void transmit(void *owner, const uint8_t *frame, size_t len)
{
	struct peer *peer = owner;

	capture_frame(peer, frame, len);
	peer->port->send(peer->port, frame, len);
}

static void steer(void *owner, const struct ip_endpoint *local, enum net_syn_answer answer)
{
	struct port *port = ((struct peer *)owner)->port;

	port->steer(port, local, answer);
}

static void on_frame(void *owner, const uint8_t *frame, size_t len)
{
	capture_frame(owner, frame, len);
	net_host_input(&((struct peer *)owner)->host, frame, len);
}

static void on_connection(void *owner, const struct observed *connection)
{
}

static void on_violation(void *owner, enum rule_id rule, uint64_t frame, const char *detail)
{
	printf("frame %llu breaks %s: %s\n", (unsigned long long)frame, rule_get(rule)->id, detail);
	((struct peer *)owner)->outcome->violations += rule_get(rule)->level == RULE_MUST;
}

static void begin_attempt(struct peer *peer, struct rdmacm_id *id)
{
	id->owner = alloc_copy(&(struct attempt){ ++peer->started, NEVER }, sizeof(struct attempt));
}

static void end_attempt(struct peer *peer, struct rdmacm_id *id, bool succeeded)
{
	++*(succeeded ? &peer->outcome->succeeded : &peer->outcome->failed);
	free(id->owner);
	rdmacm_destroy_id(id);
}

static void print_event(const struct rdmacm_event *event)
{
	const struct attempt *attempt = event->id->owner;
	struct text data = { 0 };
	size_t len = event->len;

	while (len && !event->data[len - 1])
		len--;
	printf("%zu: %s", attempt->number, rdmacm_event_name(event->type));
	if (event->status)
		printf(" status=%d", event->status);
	if (event->id->datagram && event->qpn)
		printf(" qpn=0x%x qkey=0x%x", event->qpn, event->qkey);
	text_add_bytes(&data, event->data, len);
	printf(len ? " %s=%s\n" : "\n", event->type == RDMACM_RECEIVED ? "payload" : "private",
	       text_str(&data));
	text_free(&data);
}

static void answer(struct peer *peer, struct rdmacm_id *id)
{
	const struct peer_options *options = peer->options;
	int err = rdmacm_call(id, options->rejects ? RDMACM_REJECT : RDMACM_ACCEPT, &peer->params);

	if (err)
		printf("%zu: cannot answer: %s\n", peer->started, strerror(-err));
	if (err || options->rejects || options->datagram)
		end_attempt(peer, id, !err);
}

static void handle_event(struct peer *peer, const struct rdmacm_event *event)
{
	struct attempt *attempt = event->id->owner;
	nsec_t hold = peer->options->hold;

	if (event->type == RDMACM_CONNECT_REQUEST) {
		answer(peer, event->id);
	} else if (event->type == RDMACM_ESTABLISHED && !event->status &&
		   !peer->options->datagram) {
		attempt->established = true;
		attempt->disconnect_at = hold == NEVER ? NEVER : peer->host.now + hold;
	} else if (event->type != RDMACM_RECEIVED) {
		end_attempt(peer, event->id,
			    !event->status &&
				    (attempt->established || event->type == RDMACM_ESTABLISHED));
	}
}

/* Returns when there is next something to do. */
static nsec_t tick(struct peer *peer)
{
	struct rdmacm_event event;
	nsec_t next = NEVER;

	net_host_tick(&peer->host);
	rdmacm_tick(&peer->cm);
	while (rdmacm_next_event(&peer->cm, &event)) {
		if (event.listener)
			begin_attempt(peer, event.id);
		print_event(&event);
		handle_event(peer, &event);
	}
	for (struct rdmacm_id *id = peer->cm.ids; id; id = id->next) {
		struct attempt *attempt = id->owner;

		if (attempt && attempt->disconnect_at <= peer->host.now) {
			attempt->disconnect_at = NEVER;
			rdmacm_call(id, RDMACM_DISCONNECT, &peer->params);
		}
		next = MIN(next, attempt ? attempt->disconnect_at : NEVER);
	}
	fflush(stdout);
	return MIN(next, MIN(net_host_deadline(&peer->host), rdmacm_deadline(&peer->cm)));
}

static bool is_finished(const struct peer *peer)
{
	return peer->options->count &&
	       peer->outcome->succeeded + peer->outcome->failed >= peer->options->count;
}

static int serve_until(struct peer *peer, nsec_t limit, bool stops_when_finished)
{
	const struct link_listener listener = { .on_frame = on_frame, .owner = peer };
	int err = 0;

	for (nsec_t next = tick(peer);
	     !err && peer->host.now < limit && !(stops_when_finished && is_finished(peer));
	     next = tick(peer)) {
		struct pollfd fds[2] = { peer->port->watch(peer->port, &next) };

		err = interrupt_poll(fds, 1, MIN(next, limit));
		peer->host.now = clock_now();
		if (!err)
			err = peer->port->serve(peer->port, &listener);
	}
	return err;
}

static int start(struct peer *peer, const struct target *target)
{
	const struct peer_options *options = peer->options;
	const struct net_identity *far = options->listens ? &target->tester : &target->device;
	int err = 0;

	peer->params.address =
		(struct ip_endpoint){ options->ipv6 ? far->v6 : far->v4, options->port };
	if (options->listens)
		return rdmacm_call(rdmacm_create_id(&peer->cm, NULL), RDMACM_LISTEN, &peer->params);
	while (!err && peer->started < options->count) {
		struct rdmacm_id *id = rdmacm_create_id(&peer->cm, NULL);

		begin_attempt(peer, id);
		err = rdmacm_call(id, RDMACM_CONNECT, &peer->params);
	}
	return err;
}

static void set_up(struct peer *peer, const struct target *target)
{
	const char *data = peer->options->private_data ? peer->options->private_data : "";
	/* The other end may still remember our last run. */
	uint64_t seed = clock_read(CLOCK_REALTIME) ^ getpid();

	peer->host = (struct net_host){ .self = target->tester,
					.now = clock_now(),
					.random = seed,
					.transmit = transmit,
					.steer = peer->port->steer ? steer : NULL,
					.link = peer,
					.only_peer = &target->device };
	net_host_introduce(&peer->host, &target->device);
	rdmacm_init(&peer->cm, &peer->host, target->protocol, seed);
	rdmacm_take_mads(&peer->cm);
	peer->cm.iw.settings = peer->options->mpa;
	peer->cm.next_port = random_next(&seed);
	peer->params = (struct rdmacm_params){ .data = data,
					       .len = strlen(data),
					       .responder_resources = DEPTH,
					       .initiator_depth = DEPTH,
					       .retry_count = RETRIES,
					       .rnr_retry_count = RETRIES,
					       .datagram = peer->options->datagram };
	peer->observer = (struct observer){ on_connection, on_violation, peer, .table.seed = seed };
}

static int serve(struct peer *peer)
{
	const struct peer_options *options = peer->options;
	const struct link_listener listener = { .on_frame = on_frame, .owner = peer };
	int err = peer->port->serve(peer->port, &listener);

	if (err)
		return err;
	if (options->listens)
		printf("listening on port %u\n", options->port);
	return serve_until(
		peer, options->time_limit == NEVER ? NEVER : peer->host.now + options->time_limit,
		true);
}

int peer_run(const struct peer_options *options, const struct target *target, struct port *port,
	     struct recorder *recorder, struct peer_outcome *outcome, struct error *error)
{
	struct peer peer = { options, port, recorder, outcome };
	int err;

	set_up(&peer, target);
	err = start(&peer, target);
	if (err) {
		error_set(error, err, "the reference refuses this: %s",
			  err == -EINVAL ? "too much private data" : strerror(-err));
	} else {
		err = serve(&peer);
		if (err)
			error_set_errno(error, err, "the link has failed");
	}
	outcome->finished = is_finished(&peer);
	while (peer.cm.ids) {
		free(peer.cm.ids->owner);
		rdmacm_destroy_id(peer.cm.ids);
	}
	if (!err)
		serve_until(&peer, peer.host.now + LINGER_TIME, false);
	rdmacm_free(&peer.cm);
	net_host_free(&peer.host);
	observer_finish(&peer.observer);
	return err;
}
