// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The clock stands still between the lines, so that it does not matter how often it is read. */
#include <inttypes.h>

#include "os/clock.h"
#include "replay/tape.h"

nsec_t link_epoch(struct link *link)
{
	return link->epoch ? link->epoch : clock_read(CLOCK_REALTIME) - link->now(link);
}

static struct tape *tape_of(struct link *link)
{
	return (struct tape *)((char *)link - offsetof(struct tape, link));
}

static void write_line(struct tape *tape, const char *kind, int64_t number, const void *bytes,
		       size_t len)
{
	text_add(&tape->lines, "%s %" PRId64 " %" PRId64 " ", kind, tape->now, number);
	text_add_hex(&tape->lines, bytes, len);
	text_add(&tape->lines, "\n");
}

static int note_news(struct tape *tape, const char *kind, int number, const void *bytes, size_t len)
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
	struct tape *tape = tape_of(link);

	write_line(tape, "send", 0, frame, len);
	tape->inner->send_frame(tape->inner, frame, len);
}

static void tell_agent(struct link *link, const char *line)
{
	struct tape *tape = tape_of(link);

	write_line(tape, "tell", 0, line, strlen(line));
	tape->inner->tell_agent(tape->inner, line);
}

static void on_frame(void *owner, const uint8_t *frame, size_t len)
{
	struct tape *tape = owner;

	note_news(tape, "frame", 0, frame, len);
	tape->listener->on_frame(tape->listener->owner, frame, len);
}

static void on_agent(void *owner, const char *chars, size_t len)
{
	struct tape *tape = owner;

	note_news(tape, "agent", 0, chars, len);
	tape->listener->on_agent(tape->listener->owner, chars, len);
}

static void on_console(void *owner, const char *chars, size_t len)
{
	struct tape *tape = owner;

	note_news(tape, "console", 0, chars, len);
	tape->listener->on_console(tape->listener->owner, chars, len);
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct tape *tape = tape_of(link);
	const struct link_listener ours = { on_frame, on_agent, on_console, tape };

	tape->listener = listener;
	return note_news(tape, "woke", tape->inner->wait(tape->inner, deadline, &ours), NULL, 0);
}

static int check_up(struct link *link, const struct link_listener *listener)
{
	struct tape *tape = tape_of(link);
	const struct link_listener ours = { on_frame, on_agent, on_console, tape };

	tape->listener = listener;
	return note_news(tape, "checked",
			 tape->inner->check_up ? tape->inner->check_up(tape->inner, &ours) : 0,
			 NULL, 0);
}

static int request_backtrace(struct link *link)
{
	struct tape *tape = tape_of(link);

	return note_news(
		tape, "prodded",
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

static void write_head(struct tape *tape)
{
	const struct tester_past *past = tape->real->past;
	json_t *ids = past ? json_array() : NULL, *head;

	for (size_t i = 0; past && i < past->count; i++)
		json_array_append_new(ids, json_integer(past->first_ids[i]));
	head = json_pack("{si sI so so*}", "format", TAPE_FORMAT, "seed", (json_int_t)tape->seed,
			 "target", target_to_json(tape->real), "past", ids);
	json_print(&tape->lines, head, false);
	text_add(&tape->lines, "\n");
	json_decref(head);
}

static int open_link(const struct target *target, struct link **link, struct error *error)
{
	struct tape *tape = target->backend;
	int err = tape->real->open(tape->real, &tape->inner, error);

	if (err) {
		write_line(tape, "failed", 0, error->message, strlen(error->message));
		return err;
	}
	tape->link = (struct link){ now,
				    send_frame,
				    tell_agent,
				    wait,
				    request_backtrace,
				    close_link,
				    tape->inner->steer ? steer : NULL,
				    check_up,
				    .epoch = link_epoch(tape->inner) };
	tape->now = tape->inner->now(tape->inner);
	write_line(tape, "opened", tape->link.epoch, NULL, 0);
	*link = &tape->link;
	return 0;
}

void tape_record(struct tape *tape, const struct target *real, uint64_t seed)
{
	*tape = (struct tape){ *real, real, seed };
	tape->target.open = open_link;
	tape->target.backend = tape;
	write_head(tape);
}
