// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "replay/tape.h"

/* Centuries, and still far from where sums of times overflow. */
#define LATEST_TIME ((nsec_t)1 << 61)
#define LAST_ERRNO 4095

struct entry {
	const char *kind;
	int64_t number;
	struct text bytes;
};

static struct tape *tape_of(struct link *link)
{
	return (struct tape *)((char *)link - offsetof(struct tape, link));
}

static int stray(struct tape *tape, const char *how)
{
	if (!tape->trouble.len)
		text_add(&tape->trouble, "at line %zu of its tape, %s", tape->line_number, how);
	return -EPROTO;
}

static char *take_line(struct tape *tape)
{
	tape->line_number++;
	return tape->next && *tape->next ? strsep(&tape->next, "\n") : NULL;
}

/* Free the entry's bytes either way. */
static bool take_entry(struct tape *tape, struct entry *entry)
{
	char *line = tape->trouble.len ? NULL : take_line(tape);
	nsec_t time;

	*entry = (struct entry){ line ? strsep(&line, " ") : "" };
	if (!line)
		return !stray(tape, "the tape ends too soon");
	time = strtoll(line, &line, 10);
	entry->number = strtoll(line, &line, 10);
	if (time < tape->now || time > LATEST_TIME || *line != ' ' ||
	    !text_add_unhexed(&entry->bytes, line + 1))
		return !stray(tape, "the line is damaged");
	tape->now = time;
	return true;
}

static void expect_output(struct link *link, const char *kind, const void *bytes, size_t len)
{
	struct entry entry;

	if (take_entry(tape_of(link), &entry) &&
	    (strcmp(entry.kind, kind) != 0 || entry.bytes.len != len ||
	     memcmp(text_str(&entry.bytes), bytes, len) != 0))
		stray(tape_of(link), "the tester now does something else");
	text_free(&entry.bytes);
}

/* Hands over what has arrived, up to the line that ends the call. */
static int play_until(struct link *link, const char *end, const struct link_listener *listener)
{
	struct tape *tape = tape_of(link);
	int result = 1;

	while (result > 0) {
		struct entry entry;

		if (!take_entry(tape, &entry))
			result = -EPROTO;
		else if (!strcmp(entry.kind, end) && entry.number <= 0 &&
			 entry.number >= -LAST_ERRNO)
			result = (int)entry.number;
		else if (listener && !strcmp(entry.kind, "frame"))
			listener->on_frame(listener->owner, (const uint8_t *)text_str(&entry.bytes),
					   entry.bytes.len);
		else if (listener && !strcmp(entry.kind, "agent"))
			listener->on_agent(listener->owner, text_str(&entry.bytes),
					   entry.bytes.len);
		else if (listener && !strcmp(entry.kind, "console"))
			listener->on_console(listener->owner, text_str(&entry.bytes),
					     entry.bytes.len);
		else
			result = stray(tape, "the tester now does something else");
		text_free(&entry.bytes);
	}
	return result;
}

static nsec_t now(struct link *link)
{
	return tape_of(link)->now;
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	expect_output(link, "send", frame, len);
}

static void tell_agent(struct link *link, const char *line)
{
	expect_output(link, "tell", line, strlen(line));
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	return play_until(link, "woke", listener);
}

static int check_up(struct link *link, const struct link_listener *listener)
{
	return play_until(link, "checked", listener);
}

static int request_backtrace(struct link *link)
{
	return play_until(link, "prodded", NULL);
}

static void close_link(struct link *link)
{
}

static int open_link(const struct target *target, struct link **link, struct error *error)
{
	struct tape *tape = target->backend;
	struct entry entry;
	bool opened = take_entry(tape, &entry) && !strcmp(entry.kind, "opened") &&
		      entry.number > -LATEST_TIME && entry.number < 2 * LATEST_TIME;

	tape->link = (struct link){
		now,	    send_frame,		  tell_agent,		wait, request_backtrace,
		close_link, .check_up = check_up, .epoch = entry.number
	};
	if (!opened && (tape->trouble.len || strcmp(entry.kind, "failed") != 0 || !entry.bytes.len))
		error_set(error, -EIO, "%s", strerror(-stray(tape, "the link is not opened")));
	else if (!opened)
		error_set(error, -EIO, "%s", text_str(&entry.bytes));
	text_free(&entry.bytes);
	*link = opened ? &tape->link : NULL;
	return opened ? 0 : -EIO;
}

bool tape_play(struct tape *tape, struct text *lines)
{
	const char *first;
	json_t *past, *id;

	*tape = (struct tape){ .lines = *lines, .next = lines->chars };
	*lines = (struct text){ 0 };
	first = take_line(tape);
	tape->head = json_loads(first ? first : "", 0, NULL);
	if (integer_at(tape->head, "format") != TAPE_FORMAT)
		return !stray(tape, "the format is not one that this rdmadrill reads");
	if (!target_from_json(&tape->target, json_object_get(tape->head, "target")))
		return !stray(tape, "the target is not described properly");
	tape->seed = integer_at(tape->head, "seed");
	tape->target.open = open_link;
	tape->target.backend = tape;
	past = json_object_get(tape->head, "past");
	tape->target.past = past ? &tape->past : NULL;
	FOR_EACH_ITEM(id, past)
		*ARRAY_PUSH(tape->past.first_ids, tape->past.count) = json_integer_value(id);
	return true;
}

bool tape_was_followed(struct tape *tape)
{
	if (!tape->trouble.len && take_line(tape))
		stray(tape, "the scenario is over, but the tape goes on");
	return !tape->trouble.len;
}

void tape_free(struct tape *tape)
{
	if (!tape->real) {
		text_free(&tape->target.service.request_private);
		text_free(&tape->target.service.reply_private);
	}
	text_free(&tape->lines);
	text_free(&tape->trouble);
	json_decref(tape->head);
	free(tape->past.first_ids);
}
