// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/uml/lockstep.h"

#include <errno.h>
#include <signal.h>

#include "base/minmax.h"
#include "os/clock.h"
#include "os/interrupt.h"

/* 2000-01-01, so that a capture is the same whenever it is made. */
#define EPOCH (946684800 * SEC)
#define LONGEST_TURN (60 * SEC) /* of virtual time */
/* A turn has spun once it has used this much CPU time. That does not depend on the host's load. */
#define SPIN_LIMIT (10 * SEC)
#define LOOK_INTERVAL (250 * MSEC)
#define MOST_LOOKS (300 * SEC / LOOK_INTERVAL)
#define MOST_CONSOLE_BYTES ((size_t)16 << 20)

_Static_assert(COVER_REGION_FD == LOCKSTEP_FD_COVERAGE, "both modules mean one descriptor");

static nsec_t now(struct link *link)
{
	return ((struct lockstep *)link)->status.now;
}

static void queue(struct lockstep *guest, enum lockstep_record type, const void *body, size_t len)
{
	uint8_t header[LOCKSTEP_HEADER_SIZE] = { [LOCKSTEP_HEADER_SIZE - 1] = type };

	store_be(header, LOCKSTEP_HEADER_SIZE - 1, 1 + len);
	text_add_raw(&guest->unsent, header, sizeof(header));
	text_add_raw(&guest->unsent, body, len);
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	if (len <= LOCKSTEP_LONGEST_BODY)
		queue((struct lockstep *)link, LOCKSTEP_FRAME, frame, len);
}

void lockstep_write_port(struct link *link, const void *bytes, size_t len)
{
	for (size_t sent = 0; sent < len; sent += LOCKSTEP_LONGEST_BODY)
		queue((struct lockstep *)link, LOCKSTEP_PORT, (const char *)bytes + sent,
		      MIN(len - sent, LOCKSTEP_LONGEST_BODY));
}

static void tell_agent(struct link *link, const char *line)
{
	lockstep_write_port(link, line, strlen(line));
}

/* A broken kernel may write anything, so the clock never goes back and the process id stays. */
static void take_status(struct lockstep *guest, const uint8_t *body)
{
	struct lockstep_status status;

	memcpy(&status, body, sizeof(status));
	guest->status.now = MAX(guest->status.now, status.now);
	guest->status.pid = guest->status.pid ? guest->status.pid : status.pid;
}

static void take_record(void *owner, const uint8_t *record, size_t size)
{
	struct lockstep *guest = owner;
	const struct link_listener *listener = guest->listener;

	if (!size)
		return;
	guest->last = record[0];
	if (guest->last == LOCKSTEP_STATUS && size - 1 == sizeof(guest->status))
		take_status(guest, record + 1);
	else if (guest->last == LOCKSTEP_FRAME && listener)
		listener->on_frame(listener->owner, record + 1, size - 1);
	else if (guest->last == LOCKSTEP_PORT && listener)
		listener->on_agent(listener->owner, (const char *)record + 1, size - 1);
}

static void read_console(struct lockstep *guest)
{
	char block[16384];
	int len;

	while ((len = channel_serve(&guest->console, block, sizeof(block))) > 0)
		if (guest->console_text.len < MOST_CONSOLE_BYTES)
			text_add_raw(&guest->console_text, block, len);
}

/* @cpu_start is negative before the turn's first look. The guest answers SIGXCPU with its stack. */
static int look_for_spin(const struct lockstep *guest, nsec_t *cpu_start)
{
	pid_t pid = (pid_t)guest->status.pid;
	clockid_t clock;

	if (pid <= 0)
		return 0;
	if (clock_getcpuclockid(pid, &clock))
		return -ESRCH;
	if (*cpu_start < 0)
		*cpu_start = clock_read(clock);
	if (clock_read(clock) - *cpu_start > SPIN_LIMIT)
		kill(pid, SIGXCPU);
	return 0;
}

static int await_record(struct lockstep *guest, enum lockstep_record wanted)
{
	nsec_t cpu_start = -1, look_due = clock_now() + LOOK_INTERVAL;
	int err = 0, looks = 0;

	for (guest->last = LOCKSTEP_RUN; err >= 0 && guest->last != wanted;) {
		/* In this order, so that the console has all that came before the last record. */
		struct pollfd fds[3] = { channel_watch(&guest->records),
					 channel_watch(&guest->console) };

		err = interrupt_poll(fds, 2, look_due);
		if (fds[1].revents)
			read_console(guest);
		if (!err && fds[0].revents)
			err = channel_serve_frames(&guest->records, take_record, guest);
		if (guest->last == LOCKSTEP_DOWN)
			return -ESHUTDOWN;
		if (err < 0 || guest->last == wanted || clock_now() < look_due)
			continue;
		look_due = clock_now() + LOOK_INTERVAL;
		if (!guest->debugger)
			err = ++looks > MOST_LOOKS ? -ETIMEDOUT : look_for_spin(guest, &cpu_start);
	}
	return err == -EPIPE ? -ESRCH : MIN(err, 0);
}

static int take_turn(struct lockstep *guest, const struct link_listener *listener)
{
	channel_send(&guest->records, guest->unsent.chars, guest->unsent.len);
	text_drop_front(&guest->unsent, guest->unsent.len);
	guest->listener = listener;
	return await_record(guest, LOCKSTEP_IDLE);
}

int lockstep_await_start(struct lockstep *guest)
{
	return await_record(guest, LOCKSTEP_STATUS);
}

int lockstep_save(struct lockstep *guest)
{
	queue(guest, LOCKSTEP_SAVE, "", 0);
	return take_turn(guest, NULL);
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct lockstep *guest = (struct lockstep *)link;
	struct text *console = &guest->console_text;
	int err;

	if (guest->last == LOCKSTEP_DOWN)
		return -ESHUTDOWN;
	if (!guest->unsent.len && deadline <= guest->status.now)
		return interrupt_signal() ? -EINTR : 0;
	deadline = MIN(deadline, guest->status.now + LONGEST_TURN);
	queue(guest, LOCKSTEP_RUN, &deadline, sizeof(deadline));
	err = take_turn(guest, listener);
	if (console->len)
		listener->on_console(listener->owner, console->chars, console->len);
	text_free(console);
	return err;
}

int lockstep_open(struct lockstep *guest, struct coverage *coverage, int fds[LOCKSTEP_CLONE_FDS])
{
	int err;

	*guest = (struct lockstep){ { now, send_frame, tell_agent, wait, .coverage = &guest->tap,
				      .epoch = EPOCH },
				    .records.fd = -1,
				    .console.fd = -1 };
	fds[0] = fds[1] = -1;
	fds[2] = coverage_tap_open(&guest->tap, coverage);
	err = MIN(fds[2], 0);
	if (!err)
		err = channel_open_pair(&guest->console, &fds[0]);
	return err ? err : channel_open_pair(&guest->records, &fds[1]);
}

/* A guest that finds its link closed ends itself. */
void lockstep_close(struct lockstep *guest)
{
	coverage_tap_close(&guest->tap);
	channel_close(&guest->records);
	channel_close(&guest->console);
	text_free(&guest->unsent);
	text_free(&guest->console_text);
}
