// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "replay/play.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"

#define NO_ID (-1)
#define COMMAND_SIZE 32

/* A line that the agent was told. Pings and "idle" need not be matched, and are left out. */
struct recorded_call {
	size_t entry;
	char command[COMMAND_SIZE];
	int64_t id;
	int64_t tag_now; /* under which the runner has made it in this replay, or 0 */
};

static struct tape_player *player_of(struct link *link)
{
	return (struct tape_player *)((char *)link - offsetof(struct tape_player, link));
}

static int diverge(struct tape_player *player, const char *how)
{
	if (!player->error.code)
		error_set(&player->error, -EPROTO, "at line %zu of its tape, %s", player->next + 2,
			  how);
	return -EPROTO;
}

static struct recorded_call describe_call(const struct line *line)
{
	struct recorded_call call = { .id = line_number(line, "id", NO_ID) };

	snprintf(call.command, sizeof(call.command), "%.*s", COMMAND_SIZE - 1, line_command(line));
	return call;
}

/*
 * A scenario's calls keep their order. Those that the harness makes by itself have no id, and
 * another version may make more or fewer, so they are looked for only up to the scenario's next.
 */
static struct recorded_call *find_call(struct tape_player *player, const struct line *line)
{
	struct recorded_call wanted = describe_call(line);

	while (player->first_call_ahead < player->call_count &&
	       player->calls[player->first_call_ahead].entry < player->next)
		player->first_call_ahead++;
	for (size_t i = player->first_call_ahead; i < player->call_count; i++) {
		struct recorded_call *call = &player->calls[i];

		if (call->tag_now)
			continue;
		if (call->id == wanted.id && !strcmp(call->command, wanted.command))
			return call;
		if (call->id != NO_ID)
			break;
	}
	return NULL;
}

static void check_call(struct link *link, const char *chars)
{
	struct tape_player *player = player_of(link);
	const struct recorded_call *call;
	struct line wanted, recorded;
	bool same;

	line_parse(&wanted, chars);
	call = find_call(player, &wanted);
	same = call && !line_parse(&recorded, text_str(&player->tape->entries[call->entry].bytes));
	for (size_t i = 0; same && i < wanted.pair_count; i++) {
		const char *value = line_value(&recorded, wanted.chars + wanted.pairs[i].key);

		same = value && !strcmp(value, wanted.chars + wanted.pairs[i].value);
	}
	if (!same)
		diverge(player, "the agent is told something else than the scenario says");
}

static void tell_agent(struct link *link, const char *chars)
{
	struct tape_player *player = player_of(link);
	struct recorded_call *call;
	struct line line;
	int64_t tag;

	line_parse(&line, chars);
	tag = line_number(&line, "tag", 0);
	call = tag ? find_call(player, &line) : NULL;
	if (call)
		call->tag_now = tag;
	else if (tag)
		text_add(&player->own_replies, "done tag=%" PRId64 " error=%d\n", tag, EOPNOTSUPP);
}

static void recall_message(struct link *link, const struct tester_conn *conn, struct wire_msg *msg,
			   const bool named[WIRE_FIELD_COUNT], size_t limit)
{
	if (recording_recall(&player_of(link)->sent, conn, msg, named, limit))
		diverge(player_of(link),
			"the device is sent something else than the scenario says");
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	if (recording_lacks(&player_of(link)->sent, frame, len))
		diverge(player_of(link),
			"the device is sent something else than the scenario says");
}

/* Gives a reply the tag that its call has now. The first of two equal keys counts. */
static void add_agent_line(const struct tape_player *player, const char *chars, struct text *out)
{
	struct line line;
	bool is_reply = !line_parse(&line, chars) && !strcmp(line_command(&line), "done");
	int64_t tag = is_reply ? line_number(&line, "tag", 0) : 0;
	/* Tags count the calls from 1. */
	const struct recorded_call *call =
		tag > 0 && (size_t)tag <= player->call_count ? &player->calls[tag - 1] : NULL;

	if (!call || call->tag_now == tag)
		text_add(out, "%s\n", chars);
	else if (call->tag_now)
		text_add(out, "done tag=%" PRId64 "%s\n", call->tag_now, chars + strlen("done"));
}

static void deliver(struct tape_player *player, const struct tape_entry *entry,
		    const struct link_listener *listener)
{
	const char *chars = text_str(&entry->bytes), *line;
	size_t len = entry->bytes.len;

	if (entry->kind == TAPE_FRAME)
		listener->on_frame(listener->owner, (const uint8_t *)chars, len);
	if (entry->kind == TAPE_CONSOLE)
		listener->on_console(listener->owner, chars, len);
	while (entry->kind == TAPE_AGENT &&
	       (line = lines_next(&player->from_agent, &chars, &len))) {
		struct text now = { 0 };

		add_agent_line(player, line, &now);
		listener->on_agent(listener->owner, text_str(&now), now.len);
		text_free(&now);
	}
}

/* Hands over what has arrived, up to the entry that ends this call. @listener may be null. */
static int play_until(struct tape_player *player, enum tape_kind end,
		      const struct link_listener *listener)
{
	while (!player->error.code) {
		const struct tape_entry *entry;

		if (player->next == player->tape->count)
			return diverge(player, "the tape ends too soon");
		entry = &player->tape->entries[player->next];
		/* The last call takes in whatever an earlier version has still waited for. */
		if (entry->kind >= TAPE_OPENED && entry->kind != end && end != TAPE_CHECKED)
			return diverge(player,
				       "the tester does something else than the scenario says");
		player->next++;
		player->now = entry->time;
		if (entry->kind == end)
			return (int)entry->number;
		if (listener)
			deliver(player, entry, listener);
	}
	return -EPROTO;
}

static nsec_t now(struct link *link)
{
	return player_of(link)->now;
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct tape_player *player = player_of(link);
	struct text replies = player->own_replies;

	if (!replies.len)
		return play_until(player, TAPE_WOKE, listener);
	player->own_replies = (struct text){ 0 };
	listener->on_agent(listener->owner, replies.chars, replies.len);
	text_free(&replies);
	return player->error.code;
}

static int check_up(struct link *link, const struct link_listener *listener)
{
	return play_until(player_of(link), TAPE_CHECKED, listener);
}

static int request_backtrace(struct link *link)
{
	return play_until(player_of(link), TAPE_BACKTRACE, NULL);
}

static void close_link(struct link *link)
{
}

static int open_link(const struct target *target, struct link **link, struct error *error)
{
	static const struct link_replay replay = { recall_message, check_call };
	struct tape_player *player = target->backend;
	const struct tape_entry *first = player->tape->count ? player->tape->entries : NULL;

	if (!first || (first->kind != TAPE_OPENED && first->kind != TAPE_FAILED))
		return error_set(error, diverge(player, "the link is not opened"), "no link");
	player->next = 1;
	player->now = first->time;
	if (first->kind == TAPE_FAILED)
		return error_set(error, -EIO, "%s", text_str(&first->bytes));
	player->link = (struct link){ now,
				      send_frame,
				      tell_agent,
				      wait,
				      request_backtrace,
				      close_link,
				      .replay = &replay,
				      .check_up = check_up,
				      .epoch = first->number };
	*link = &player->link;
	return 0;
}

void tape_play(struct tape_player *player, const struct tape *tape)
{
	*player = (struct tape_player){ tape->target, .tape = tape };
	player->target.open = open_link;
	player->target.backend = player;
	for (size_t i = 0; i < tape->count; i++) {
		const struct text *bytes = &tape->entries[i].bytes;
		struct line line;

		if (tape->entries[i].kind == TAPE_SEND)
			recording_add(&player->sent, (const uint8_t *)text_str(bytes), bytes->len);
		if (tape->entries[i].kind != TAPE_TELL || line_parse(&line, text_str(bytes)) ||
		    !line_number(&line, "tag", 0))
			continue;
		*ARRAY_PUSH(player->calls, player->call_count) = describe_call(&line);
		player->calls[player->call_count - 1].entry = i;
	}
}

int tape_stop(struct tape_player *player, struct error *error)
{
	if (player->next < player->tape->count)
		diverge(player, "the scenario is over, but the tape goes on");
	recording_free(&player->sent);
	free(player->calls);
	text_free(&player->own_replies);
	if (player->error.code)
		*error = player->error;
	return player->error.code;
}
