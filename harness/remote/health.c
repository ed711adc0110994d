// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Signs of life: an answer on the wire, an agent that starts, and the news in the kernel's log. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/minmax.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "remote/remote.h"

#define PROBES 3
#define PROBE_LIMIT SEC
#define AGENT_LIMIT (30 * SEC)

static nsec_t after(const struct remote *remote, nsec_t time)
{
	return clock_now() + time / 100 * remote->file.target.time_percent;
}

static void send_frame(void *port, const uint8_t *frame, size_t len)
{
	((struct port *)port)->send(port, frame, len);
}

static void on_frame(void *host, const uint8_t *frame, size_t len)
{
	net_host_input(host, frame, len);
}

static int await_answer(struct port *port, struct tester *tester, nsec_t limit)
{
	const struct link_listener listener = { .on_frame = on_frame, .owner = &tester->host };
	int err = 0;

	while (!err && !tester->probe_answered && clock_now() < limit) {
		nsec_t deadline = MIN(limit, net_host_deadline(&tester->host));
		struct pollfd fds[2] = { port->watch(port, &deadline) };

		err = interrupt_poll(fds, 1, deadline);
		tester->host.now = clock_now();
		if (!err)
			err = port->serve(port, &listener);
		net_host_tick(&tester->host);
	}
	/* Frames that piled up while nobody listened are no loss. */
	return err == -ENOBUFS ? 0 : err;
}

enum reach remote_reach(struct remote *remote)
{
	const struct target *target = &remote->file.target;
	bool asks = !remote->port->relayed && !load_be(target->device.mac.bytes, NET_MAC_SIZE);
	enum reach reach = REACH_NOTHING;
	struct tester tester;

	target_init_tester(target, &tester, clock_now());
	tester.host.transmit = send_frame;
	tester.host.link = remote->port;
	tester.host.now = clock_now();
	tester_hang_up(&tester);
	for (int i = 0; i < PROBES && !tester.probe_answered; i++) {
		tester_probe(&tester, false);
		if (await_answer(remote->port, &tester, after(remote, PROBE_LIMIT)))
			break;
	}
	if (tester.probe_answered)
		reach = REACH_PROBE;
	else if (asks && tester.host.neighbours[0].known)
		reach = REACH_ADDRESS;
	tester_hang_up(&tester);
	tester_free(&tester);
	return reach;
}

/* The log is a ring, so what is new is found behind the line that came last before. */
bool remote_read_log(struct remote *remote, struct text *news, struct text *why)
{
	const struct target_file *file = &remote->file;
	const struct text *last = &remote->last_log_line;
	struct text log = { 0 };
	size_t start = 0;

	if (!file->log)
		return true;
	if (shell_run(file->directory, "log", file->log,
		      AGENT_LIMIT / 100 * file->target.time_percent, &log, why)) {
		for (const char *found = text_str(&log);
		     last->len && (found = memmem(found, log.len - (found - text_str(&log)),
						  last->chars, last->len));
		     found++)
			start = found - log.chars + last->len;
		text_add_raw(news, text_str(&log) + start, log.len - start);
		text_free(&remote->last_log_line);
		text_add_raw(&remote->last_log_line, text_str(&log) + text_last_lines(&log, 1),
			     log.len - text_last_lines(&log, 1));
	}
	text_free(&log);
	return !why->len;
}

/* A login may print a banner first. Returns false at the end of the stream or of our patience. */
static bool await_line(struct remote *remote, struct remote_agent *agent, const char *verb,
		       struct line *line)
{
	nsec_t deadline = after(remote, AGENT_LIMIT);
	struct lines lines = { .len = 0 };

	while (clock_now() < deadline) {
		struct pollfd fds[2] = { channel_watch(&agent->channel) };
		const char *chars, *whole;
		char byte;
		int got = interrupt_poll(fds, 1, deadline);
		size_t len;

		/* A byte at a time, so that the scenario's first lines stay in the socket. */
		while (got >= 0 && (got = channel_serve(&agent->channel, &byte, 1)) > 0) {
			chars = &byte;
			len = 1;
			whole = lines_next(&lines, &chars, &len);
			if (whole && !line_parse(line, whole) && !strcmp(line_command(line), verb))
				return true;
			if (clock_now() >= deadline)
				return false;
		}
		if (got < 0)
			break;
	}
	return false;
}

static void question(struct remote *remote, struct remote_agent *agent, struct text *why)
{
	static const char describe[] = "describe tag=1\n";
	struct line hello;

	if (!await_line(remote, agent, "hello", &hello)) {
		text_add(why, "the agent has not said hello. Run its command by hand: it must ask "
			      "for no password and make no terminal");
		return;
	}
	channel_send(&agent->channel, describe, strlen(describe));
	if (line_number(&hello, "protocol", 0) != AGENT_PROTOCOL)
		text_add(why,
			 "the agent does not speak protocol %d. Install this version's on the "
			 "device",
			 AGENT_PROTOCOL);
	else if (!await_line(remote, agent, "done", &remote->description))
		text_add(why, "the agent does not answer. Its command must pass standard input on, "
			      "which 'ssh -n' does not");
	else if (line_number(&remote->description, "error", 0))
		text_add(why,
			 "the agent cannot open its device: %s. 'rdma link' on the device lists "
			 "the names, and rdma-core's provider must be installed",
			 strerror((int)line_number(&remote->description, "error", 0)));
}

bool remote_agent_start(struct remote *remote, struct remote_agent *agent, struct text *why)
{
	const struct target_file *file = &remote->file;
	struct text command = { 0 }, output = { 0 };
	int theirs = -1, err;

	*agent = (struct remote_agent){ .shell.output = -1, .channel.fd = -1 };
	if (file->agent) {
		text_add(&command, "%s", file->agent);
	} else {
		shell_add_word(&command, remote->own_agent);
		shell_add_word(&command, VETH_DEVICE);
	}
	err = channel_open_pair(&agent->channel, &theirs);
	if (!err) {
		err = shell_start(&agent->shell, file->directory, text_str(&command), theirs, NULL);
		close(theirs);
	}
	text_free(&command);
	if (err)
		text_add(why, "cannot start the agent: %s", strerror(-err));
	else
		question(remote, agent, why);
	if (!why->len)
		return true;
	remote_agent_stop(agent, &output);
	shell_quote_output(why, &output);
	text_free(&output);
	return false;
}

void remote_agent_stop(struct remote_agent *agent, struct text *output)
{
	/* It ends when its input does. */
	channel_close(&agent->channel);
	shell_end(&agent->shell, clock_now() + 2 * SEC, output);
}
