// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/health.h"

#include <errno.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "remote/shell.h"

#define PROBES 3
#define PROBE_TIMEOUT SEC
#define LOG_TIMEOUT (30 * SEC)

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
		if (await_answer(remote->port, &tester,
				 clock_now() + remote_timeout(remote, PROBE_TIMEOUT)))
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

/* The log is a ring buffer, so what is new is found behind the line that came last before. */
static size_t start_of_new_lines(const struct text *log, const struct text *last)
{
	const char *chars = text_str(log);
	size_t start = 0;

	for (const char *found = chars;
	     last->len &&
	     (found = memmem(found, log->len - (found - chars), last->chars, last->len));
	     found++)
		start = found - chars + last->len;
	return start;
}

int remote_read_log(struct remote *remote, struct text *lines, struct error *error)
{
	const struct target_file *file = &remote->file;
	struct text log = { 0 };
	int err;

	if (!file->log)
		return 0;
	err = shell_run(file->directory, "log", file->log, remote_timeout(remote, LOG_TIMEOUT),
			&log, error);
	if (!err) {
		size_t start = start_of_new_lines(&log, &remote->last_log_line);
		size_t last = text_last_lines(&log, 1);

		if (lines)
			text_add_raw(lines, text_str(&log) + start, log.len - start);
		text_free(&remote->last_log_line);
		text_add_raw(&remote->last_log_line, text_str(&log) + last, log.len - last);
	}
	text_free(&log);
	return err;
}
