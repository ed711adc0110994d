// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/agent_client.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"

#define PING_TAG 0

static bool take_reply(struct agent_client *client, const struct line *line)
{
	int64_t tag = line_number(line, "tag", -1);

	if (tag < 0 || (size_t)tag > client->call_count || line_number(line, "error", -1) < 0)
		return false;
	if (tag == PING_TAG) {
		client->ping_pending = false;
	} else if (!client->replies[tag - 1]) {
		client->replies[tag - 1] = alloc_copy(line, sizeof(*line));
		client->returned_count++;
	}
	return true;
}

/* Commands that a later agent may add are passed over. */
static bool take_line(struct agent_client *client, const char *chars)
{
	struct line line;

	if (line_parse(&line, chars))
		return !*chars;
	if (!strcmp(line_command(&line), "done"))
		return take_reply(client, &line);
	if (!strcmp(line_command(&line), "hello")) {
		client->greeted = line_number(&line, "protocol", 0) == AGENT_PROTOCOL;
		return client->greeted;
	}
	if (client->on_report)
		client->on_report(client->owner, &line);
	return true;
}

void agent_client_input(struct agent_client *client, const char *chars, size_t len)
{
	const char *line;

	while ((line = lines_next(&client->input, &chars, &len)))
		if (!take_line(client, line) && !client->error.code)
			error_set(&client->error, -EPROTO,
				  "the agent said '%.100s', which is not in protocol %d", line,
				  AGENT_PROTOCOL);
}

void agent_client_ping(struct agent_client *client)
{
	client->ping_pending = true;
	client->link->tell_agent(client->link, "ping tag=0\n");
}

size_t agent_client_call(struct agent_client *client, const char *format, ...)
{
	struct text line = { 0 };
	va_list args;

	*ARRAY_PUSH(client->replies, client->call_count) = NULL;
	va_start(args, format);
	text_vadd(&line, format, args);
	va_end(args);
	text_add(&line, " tag=%zu\n", client->call_count);
	client->link->tell_agent(client->link, text_str(&line));
	text_free(&line);
	return client->call_count;
}

const struct line *agent_client_reply(const struct agent_client *client, size_t tag)
{
	return client->replies[tag - 1];
}

void agent_client_forget(struct agent_client *client, size_t tag)
{
	free(client->replies[tag - 1]);
	client->replies[tag - 1] = NULL;
}

void agent_client_forget_all(struct agent_client *client)
{
	for (size_t tag = 1; tag <= client->call_count; tag++)
		agent_client_forget(client, tag);
	free(client->replies);
	client->replies = NULL;
	client->call_count = 0;
}

void agent_client_free(struct agent_client *client)
{
	agent_client_forget_all(client);
}

int agent_client_error(const struct line *reply)
{
	int64_t number = line_number(reply, "error", 0);

	return number > MAX_ERRNO ? -EPROTO : (int)-number;
}

int agent_client_check_trace(const struct line *reply, struct error *error)
{
	const char *function = line_value(reply, "function");
	int err = agent_client_error(reply);

	if (err && function)
		return error_set(error, err,
				 "the agent cannot trace %s: %s. Is it in /proc/kallsyms?",
				 function, strerror(-err));
	if (err)
		return error_set(error, err,
				 "the agent cannot trace the driver: it needs root, tracefs and "
				 "CONFIG_KPROBE_EVENTS");
	return 0;
}

bool agent_client_is_idle_reply(const uint8_t *frame, size_t len)
{
	struct net_packet packet;

	return !net_packet_parse(&packet, frame, len) && packet.protocol == NET_UDP &&
	       packet.payload_len == NET_UDP_SIZE &&
	       load_be(packet.payload + 2, 2) == AGENT_IDLE_PORT;
}
