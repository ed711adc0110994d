// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One scenario's link to a device outside the lab: the port, and an agent of its own. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "remote/remote.h"

#define MAX_CLIENTS 64

struct remote_link {
	struct link link;
	struct remote *remote;
	struct remote_agent agent;

	/* Without an agent: */
	struct text answers;
	struct shell clients[MAX_CLIENTS];
	size_t client_count;
};

static nsec_t now(struct link *link)
{
	return clock_now();
}

static struct port *port_of(struct link *link)
{
	return ((struct remote_link *)link)->remote->port;
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	port_of(link)->send(port_of(link), frame, len);
}

static void steer(void *link, const struct ip_endpoint *local, enum net_syn_answer answer)
{
	port_of(link)->steer(port_of(link), local, answer);
}

static int start_client(struct remote_link *self, const struct line *call)
{
	const struct target_file *file = &self->remote->file;
	struct ip_endpoint aim = { .port = line_number(call, "port", 0) };

	if (self->client_count == MAX_CLIENTS)
		return -EOPNOTSUPP;
	ip_addr_parse(&aim.addr, line_value(call, "address"));
	return shell_start(&self->clients[self->client_count++], file->directory, file->connect, -1,
			   &aim);
}

/* The runner makes no call that such a device could not be said to have made. */
static void answer_for_agent(struct remote_link *self, const char *chars)
{
	struct line call;
	int err = line_parse(&call, chars);

	if (!err && !strcmp(line_command(&call), "connect"))
		err = start_client(self, &call);
	text_add(&self->answers, "done tag=%" PRId64 " error=%d\n", line_number(&call, "tag", 0),
		 -err);
}

static void tell_agent(struct link *link, const char *line)
{
	struct remote_link *self = (struct remote_link *)link;

	if (self->remote->file.target.without_agent)
		answer_for_agent(self, line);
	else
		channel_send(&self->agent.channel, line, strlen(line));
}

static bool is_down(struct remote *remote)
{
	return remote_reach(remote) < remote->reach && !interrupt_signal();
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct remote_link *self = (struct remote_link *)link;
	struct port *port = port_of(link);
	struct pollfd fds[3] = { port->watch(port, &deadline),
				 channel_watch(&self->agent.channel) };
	struct text answers = self->answers;
	int got = interrupt_poll(fds, 2, answers.len ? 0 : deadline);
	char block[16384];

	self->answers = (struct text){ 0 };
	if (!got)
		got = port->serve(port, listener);
	if (answers.len)
		listener->on_agent(listener->owner, answers.chars, answers.len);
	text_free(&answers);
	if (got || !fds[1].revents)
		return got;
	got = channel_serve(&self->agent.channel, block, sizeof(block));
	if (got > 0)
		listener->on_agent(listener->owner, block, got);
	/* An agent may be lost with its ssh, which is not the device's fault. */
	return got == -EPIPE && is_down(self->remote) ? -EHOSTDOWN : MIN(got, 0);
}

static int request_backtrace(struct link *link)
{
	return is_down(((struct remote_link *)link)->remote) ? 0 : -EIO;
}

static void stop_clients(struct remote_link *self)
{
	while (self->client_count)
		shell_end(&self->clients[--self->client_count], 0, NULL);
}

static int check_up(struct link *link, const struct link_listener *listener)
{
	struct remote_link *self = (struct remote_link *)link;
	struct text news = { 0 }, why = { 0 };
	int err = 0;

	stop_clients(self);
	if (is_down(self->remote))
		err = -EHOSTDOWN;
	/* A log that is kept elsewhere, as a console server's is, says why. */
	if (!remote_read_log(self->remote, &news, &why) && !err) {
		fprintf(stderr, "rdmadrill: %s\n", text_str(&why));
		err = -EIO;
	}
	listener->on_console(listener->owner, text_str(&news), news.len);
	text_free(&news);
	text_free(&why);
	return interrupt_signal() ? -EINTR : err;
}

static void close_link(struct link *link)
{
	struct remote_link *self = (struct remote_link *)link;

	stop_clients(self);
	remote_agent_stop(&self->agent, NULL);
	self->remote->needs_reset = link->device_failed;
	text_free(&self->answers);
	free(self);
}

static bool get_ready(struct remote_link *self, struct text *why)
{
	struct remote *remote = self->remote;
	const struct target_file *file = &remote->file;

	text_free(why);
	if (!remote->port || is_down(remote)) {
		if (!remote_open_port(remote, why))
			return false;
		if (is_down(remote))
			text_add(why, "the device does not answer on the wire");
	}
	if (why->len || interrupt_signal())
		return false;
	if (!file->target.without_agent)
		return remote_agent_start(remote, &self->agent, why);
	return !file->listen ||
	       shell_run(file->directory, "listen", file->listen, REMOTE_COMMAND_LIMIT, NULL, why);
}

static bool reset(struct remote_link *self, struct text *why)
{
	struct remote *remote = self->remote;
	const struct target_file *file = &remote->file;
	nsec_t deadline = clock_now() + file->reset_seconds * SEC;
	struct text old = { 0 };

	fprintf(stderr, "rdmadrill: resetting %s\n", file->name);
	text_free(why);
	if (!shell_run(file->directory, "reset", file->reset, file->reset_seconds * SEC, NULL, why))
		return false;
	while (!get_ready(self, why))
		if (clock_now() > deadline ||
		    interrupt_poll((struct pollfd[1]){ 0 }, 0, clock_now() + SEC)) {
			text_add(why, ", even %d seconds after the reset",
				 (int)file->reset_seconds);
			return false;
		}
	/* What it logged while going down and coming up is no scenario's. */
	remote_read_log(remote, &old, why);
	text_free(&old);
	return !why->len;
}

struct link *remote_open_link(const struct target *target, struct text *why)
{
	struct remote *remote = target->backend;
	struct remote_link *self = alloc_zeroed(sizeof(*self));
	bool can_reset = remote->file.reset;

	self->remote = remote;
	self->agent = (struct remote_agent){ .shell.output = -1, .channel.fd = -1 };
	if (remote->lost) {
		text_add(why, "the device was lost before this scenario");
	} else if ((can_reset && remote->needs_reset) || !get_ready(self, why)) {
		remote->lost = !can_reset || interrupt_signal() || !reset(self, why);
		if (remote->lost && !can_reset)
			text_add(why, "; a reset command might bring it back");
	}
	if (remote->lost) {
		close_link(&self->link);
		return NULL;
	}
	self->link = (struct link){ now,
				    send_frame,
				    tell_agent,
				    wait,
				    request_backtrace,
				    close_link,
				    remote->port->steer ? steer : NULL,
				    check_up };
	return &self->link;
}
