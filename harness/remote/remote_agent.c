// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "remote/remote_agent.h"

#include <errno.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "remote/veth.h"
#include "target/agent_client.h"
#include "target/lines.h"

#define AGENT_TIMEOUT (30 * SEC)

/* Skips other lines, since a login may print a banner first. */
static int await_line(struct remote *remote, struct remote_agent *agent, const char *command,
		      struct line *line)
{
	nsec_t deadline = clock_now() + remote_timeout(remote, AGENT_TIMEOUT);
	struct lines lines = { .len = 0 };

	while (clock_now() < deadline) {
		struct pollfd fds[2] = { channel_watch(&agent->channel) };
		const char *chars, *whole;
		char byte;
		int got = interrupt_poll(fds, 1, deadline);
		size_t len;

		/* Read a byte at a time, so that the scenario's first lines stay in the socket. */
		while (got >= 0 && (got = channel_serve(&agent->channel, &byte, 1)) > 0) {
			chars = &byte;
			len = 1;
			whole = lines_next(&lines, &chars, &len);
			if (whole && !line_parse(line, whole) &&
			    !strcmp(line_command(line), command))
				return 0;
			if (clock_now() >= deadline)
				return -ETIMEDOUT;
		}
		if (got < 0)
			return got;
	}
	return -ETIMEDOUT;
}

static int handshake(struct remote *remote, struct remote_agent *agent, struct error *error)
{
	static const char describe[] = "describe tag=1\n";
	struct line hello;
	int err = await_line(remote, agent, "hello", &hello);

	if (err)
		return error_set(error, err,
				 "the agent has not said hello. Run its command by hand: it must "
				 "ask for no password and make no terminal");
	channel_send(&agent->channel, describe, strlen(describe));
	if (line_number(&hello, "protocol", 0) != AGENT_PROTOCOL)
		return error_set(error, -EPROTO,
				 "the agent does not speak protocol %d. Install this version's on "
				 "the device",
				 AGENT_PROTOCOL);
	err = await_line(remote, agent, "done", &remote->description);
	if (err)
		return error_set(error, err,
				 "the agent does not answer. Its command must pass standard input "
				 "on, which 'ssh -n' does not");
	if (line_number(&remote->description, "error", 0))
		return error_set(error, -ENODEV,
				 "the agent cannot open its device: %s. 'rdma link' on the device "
				 "lists the names, and rdma-core's provider must be installed",
				 strerror((int)line_number(&remote->description, "error", 0)));
	return 0;
}

int remote_agent_start(struct remote *remote, struct remote_agent *agent, struct error *error)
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
		error_set_errno(error, err, "cannot start the agent");
	else
		err = handshake(remote, agent, error);
	if (!err)
		return 0;
	remote_agent_stop(agent, &output);
	shell_quote_output(&output, error);
	text_free(&output);
	return err;
}

void remote_agent_stop(struct remote_agent *agent, struct text *output)
{
	/* It ends when its input does. */
	channel_close(&agent->channel);
	shell_end(&agent->shell, clock_now() + 2 * SEC, output);
}
