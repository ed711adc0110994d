// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "replay/record.h"

#include "replay/tape.h"

/* The clock stands still between the lines, so that it does not matter how often it is read. */

static struct tape_recorder *tape_of(struct link *link)
{
	return (struct tape_recorder *)((char *)link - offsetof(struct tape_recorder, link));
}

static void write_line(struct tape_recorder *tape, enum tape_kind kind, int64_t number,
		       const void *bytes, size_t len)
{
	tape_print_entry(&tape->lines, kind, tape->now, number, bytes, len);
}

static int write_input(struct tape_recorder *tape, enum tape_kind kind, int number,
		       const void *bytes, size_t len)
{
	tape->now = tape->inner->now(tape->inner);
	write_line(tape, kind, number, bytes, len);
	return number;
}

static nsec_t now(struct link *link)
{
	return tape_of(link)->now;
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	struct tape_recorder *tape = tape_of(link);

	write_line(tape, TAPE_SEND, 0, frame, len);
	tape->inner->send_frame(tape->inner, frame, len);
}

static void tell_agent(struct link *link, const char *line)
{
	struct tape_recorder *tape = tape_of(link);

	write_line(tape, TAPE_TELL, 0, line, strlen(line));
	tape->inner->tell_agent(tape->inner, line);
}

static void on_frame(void *owner, const uint8_t *frame, size_t len)
{
	struct tape_recorder *tape = owner;

	write_input(tape, TAPE_FRAME, 0, frame, len);
	tape->listener->on_frame(tape->listener->owner, frame, len);
}

static void on_agent(void *owner, const char *chars, size_t len)
{
	struct tape_recorder *tape = owner;

	write_input(tape, TAPE_AGENT, 0, chars, len);
	tape->listener->on_agent(tape->listener->owner, chars, len);
}

static void on_console(void *owner, const char *chars, size_t len)
{
	struct tape_recorder *tape = owner;

	write_input(tape, TAPE_CONSOLE, 0, chars, len);
	tape->listener->on_console(tape->listener->owner, chars, len);
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct tape_recorder *tape = tape_of(link);
	const struct link_listener ours = { on_frame, on_agent, on_console, tape };

	tape->listener = listener;
	return write_input(tape, TAPE_WOKE, tape->inner->wait(tape->inner, deadline, &ours), NULL,
			   0);
}

static int check_up(struct link *link, const struct link_listener *listener)
{
	struct tape_recorder *tape = tape_of(link);
	const struct link_listener ours = { on_frame, on_agent, on_console, tape };

	tape->listener = listener;
	return write_input(tape, TAPE_CHECKED,
			   tape->inner->check_up ? tape->inner->check_up(tape->inner, &ours) : 0,
			   NULL, 0);
}

static int request_backtrace(struct link *link)
{
	struct tape_recorder *tape = tape_of(link);

	return write_input(
		tape, TAPE_BACKTRACE,
		tape->inner->request_backtrace ? tape->inner->request_backtrace(tape->inner) : -1,
		NULL, 0);
}

static void steer(void *link, const struct ip_endpoint *local, enum net_syn_answer answer)
{
	struct link *inner = tape_of(link)->inner;

	inner->steer(inner, local, answer);
}

static void close_link(struct link *link)
{
	struct link *inner = tape_of(link)->inner;

	inner->device_failed = link->device_failed;
	inner->close(inner);
}

static int open_link(const struct target *target, struct link **link, struct error *error)
{
	struct tape_recorder *tape = target->backend;
	int err = tape->real->open(tape->real, &tape->inner, error);

	if (err) {
		write_line(tape, TAPE_FAILED, 0, error->message, strlen(error->message));
		return err;
	}
	tape->link = (struct link){ now,
				    send_frame,
				    tell_agent,
				    wait,
				    request_backtrace,
				    close_link,
				    tape->inner->steer ? steer : NULL,
				    .check_up = check_up,
				    .coverage = tape->inner->coverage,
				    .epoch = link_epoch(tape->inner) };
	tape->now = tape->inner->now(tape->inner);
	write_line(tape, TAPE_OPENED, tape->link.epoch, NULL, 0);
	*link = &tape->link;
	return 0;
}

void tape_record(struct tape_recorder *tape, const struct target *real, uint64_t seed,
		 const json_t *known_hangs)
{
	*tape = (struct tape_recorder){ *real, real };
	tape->target.open = open_link;
	tape->target.backend = tape;
	tape_print_head(&tape->lines, real, seed, known_hangs);
}
