// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/relay.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "os/clock.h"

static void transmit(void *link, const uint8_t *bytes, size_t len)
{
	struct relay *relay = link;
	struct net_frame *frame = ARRAY_PUSH(relay->outbox, relay->outbox_count);

	frame->len = len;
	memcpy(frame->bytes, bytes, len);
}

void relay_send(struct port *port, const uint8_t *frame, size_t len)
{
	struct relay *relay = (struct relay *)port;

	relay->host.now = clock_now();
	net_host_input(&relay->host, frame, len);
}

static struct pollfd watch(struct port *port, nsec_t *deadline)
{
	const struct relay *relay = (struct relay *)port;
	nsec_t own = relay->outbox_count || relay->error ? 0 : net_host_deadline(&relay->host);

	*deadline = MIN(*deadline, own);
	return (struct pollfd){ relay->epoll, POLLIN, 0 };
}

void relay_init(struct relay *relay, const struct target *target)
{
	*relay = (struct relay){
		.port = { .send = relay_send, .watch = watch, .relayed = true },
		.host = { .self = target->device,
			  .now = clock_now(),
			  .transmit = transmit,
			  .link = relay },
		.tester = target->tester,
		.epoll = epoll_create1(EPOLL_CLOEXEC),
	};
	relay->host.self.mac = (struct net_mac){ { 0x02, 0xd8 } };
	relay->host.random = relay->host.now;
	net_host_introduce(&relay->host, &target->tester);
}

void relay_watch_fd(struct relay *relay, int fd, uint32_t events, void *owner)
{
	struct epoll_event wanted = { events, { .ptr = owner } };

	if (epoll_ctl(relay->epoll, EPOLL_CTL_MOD, fd, &wanted) &&
	    epoll_ctl(relay->epoll, EPOLL_CTL_ADD, fd, &wanted))
		relay->error = -errno;
}

int relay_deliver(struct relay *relay, const struct link_listener *listener)
{
	struct net_frame *frames;
	size_t count;
	int err = relay->error;

	relay->host.now = clock_now();
	net_host_tick(&relay->host);
	/* The listener may send, and so refill it. */
	frames = relay->outbox;
	count = relay->outbox_count;
	relay->outbox = NULL;
	relay->outbox_count = 0;
	relay->error = 0;
	for (size_t i = 0; i < count; i++)
		listener->on_frame(listener->owner, frames[i].bytes, frames[i].len);
	free(frames);
	return err;
}

void relay_free(struct relay *relay)
{
	net_host_free(&relay->host);
	free(relay->outbox);
	close(relay->epoll);
}
