// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/health.h"

#include <errno.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "instruments/kernel_log.h"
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

static enum reach reach_of(const struct remote *remote, const struct tester *tester)
{
	bool asks = !remote->port->relayed &&
		    !load_be(remote->file.target.device.mac.bytes, NET_MAC_SIZE);

	if (tester->probe_answered)
		return REACH_PROBE;
	return asks && tester->host.neighbours[0].known ? REACH_ADDRESS : REACH_NOTHING;
}

static int await_answer(struct remote *remote, struct tester *tester, enum reach enough)
{
	nsec_t limit = clock_now() + remote_timeout(remote, PROBE_TIMEOUT);
	struct port *port = remote->port;
	const struct link_listener listener = { .on_frame = on_frame, .owner = &tester->host };
	int err = 0;

	while (!err && reach_of(remote, tester) < enough && clock_now() < limit) {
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

enum reach remote_reach(struct remote *remote, enum reach enough)
{
	const struct target *target = &remote->file.target;
	enum reach reach;
	struct tester tester;

	target_init_tester(target, &tester, clock_now());
	tester.host.transmit = send_frame;
	tester.host.link = remote->port;
	tester.host.now = clock_now();
	tester_hang_up(&tester);
	for (int i = 0; i < PROBES && reach_of(remote, &tester) < enough; i++) {
		tester_probe(&tester, false);
		if (await_answer(remote, &tester, enough))
			break;
	}
	reach = reach_of(remote, &tester);
	tester_hang_up(&tester);
	tester_free(&tester);
	return reach;
}

/* A tape has no room for more, so the lines are cut down as the session would do it. */
static void shorten(struct text *lines)
{
	struct kernel_log log = { 0 };

	kernel_log_add_console(&log, lines->chars, lines->len);
	text_free(lines);
	*lines = log.text;
	log.text = (struct text){ 0 };
	kernel_log_free(&log);
}

int remote_read_log(struct remote *remote, struct text *lines, struct error *error)
{
	const struct target_file *file = &remote->file;
	struct text log = { 0 }, ignored = { 0 };
	int err;

	if (!file->log)
		return 0;
	err = shell_run(file->directory, "log", file->log, remote_timeout(remote, LOG_TIMEOUT),
			&log, error);
	if (!err)
		new_lines_take(&remote->log, &log, lines ? lines : &ignored);
	if (lines && lines->len >= SHELL_MAX_OUTPUT)
		err = error_set(error, -E2BIG, "the log has grown by more than %zu MiB at once",
				SHELL_MAX_OUTPUT >> 20);
	if (lines && lines->len > 2 * KERNEL_LOG_MAX_SIZE)
		shorten(lines);
	text_free(&ignored);
	text_free(&log);
	return err;
}
