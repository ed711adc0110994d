// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/player.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "script/parse.h"

/* Far less than a run allows. Triage then asks a run whether it was a hang. */
#define TEARDOWN_PATIENCE (2 * SEC)
#define KNOWN_HANG_PATIENCE (100 * MSEC)
#define HANG "hang: destroying the ids does not return"
#define LOG_PATIENCE (250 * MSEC)

static void ignore_event(void *owner, const struct line *event)
{
}

static void ignore_rule(void *owner, enum rule_id rule, const char *detail)
{
}

static void stop_listening(struct session *session)
{
	session->on_event = ignore_event;
	session->tester.sink.broken = ignore_rule;
}

/* Turns the end of the session, if it has ended, into a symptom or an error. */
static bool close_session(struct player *player, const char *stack)
{
	struct session *session = &player->runner->session;
	bool sound;

	session_close(session);
	text_add(&session->kernel.log, "%s", stack);
	if (session->crash.len)
		symptoms_add_crash(&player->symptoms, text_str(&session->crash),
				   text_str(&session->kernel.log));
	else
		text_add(&player->error, "%s",
			 session->interrupted ? "interrupted" : text_str(&session->error));
	sound = !player->error.len;
	text_free(&session->crash);
	text_free(&session->error);
	kernel_watch_free(&session->kernel);
	free(player->runner);
	player->runner = NULL;
	if (!player->target->past)
		player->past.count = 0;
	return sound;
}

void player_drop(struct player *player)
{
	if (player->runner)
		close_session(player, "");
}

static bool open_session(struct player *player)
{
	struct error error;
	struct link *link;
	struct session *session;
	const struct line *reply;

	if (player->target->open(player->target, &link, &error)) {
		text_add(&player->error, "%s", error.message);
		return false;
	}
	player->runner = alloc_zeroed(sizeof(*player->runner));
	session = &player->runner->session;
	session_open(session, player->target, link, NULL, random_next(&player->random));
	session->log_patience = LOG_PATIENCE;
	if (!session->tester.past)
		session->tester.past = &player->past;
	stop_listening(session);
	reply = session_ask(session, "describe");
	if (reply)
		player->description = *reply;
	if (player->target->idles)
		session_idle(session);
	return true;
}

static void begin(struct player *player)
{
	symptoms_clear(&player->symptoms);
	text_free(&player->error);
}

static uint32_t token_of(const struct trace_entry *entry)
{
	static const enum wire_field_id telling[] = { F_REJ_REASON,    F_SIDR_REP_STATUS,
						      F_APR_STATUS,    F_MAD_STATUS,
						      F_MPA_REJECT,    F_MPA_REVISION,
						      F_TERMINATE_CODE };
	uint32_t token = entry->kind;

	/* A call, an event or an error goes by its name. */
	for (const char *c = entry->text;
	     c && *c && (*c != ' ' || entry->kind == TRACE_RETURN) && c < entry->text + 20; c++)
		token = token * 31 + (uint8_t)*c;
	for (size_t i = 0; entry->kind == TRACE_FROM_DEVICE && i < ARRAY_SIZE(telling); i++)
		if (wire_has(entry->msg, telling[i]))
			token = token * 31 + (uint8_t)wire_get(entry->msg, telling[i]);
	return entry->msg ? token * 31 + entry->msg->type : token;
}

/* Counts each answer of the device with what drew it, and with its last answer, for the state. */
static void count_replies(const struct trace *trace, uint8_t counts[COVERAGE_SIZE])
{
	uint64_t cause[INPUT_CONNS] = { 0 }, state[INPUT_CONNS] = { 0 };

	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_entry *entry = &trace->entries[i];
		size_t conn = (size_t)entry->conn % INPUT_CONNS;
		uint64_t feature;

		if (entry->kind == TRACE_TO_DEVICE || entry->kind == TRACE_CALL)
			cause[conn] = token_of(entry);
		if (entry->kind != TRACE_FROM_DEVICE && entry->kind != TRACE_EVENT &&
		    entry->kind != TRACE_RETURN)
			continue;
		feature = (state[conn] << 40) + (cause[conn] << 20) + token_of(entry);
		counts[random_next(&feature) % COVERAGE_SIZE] = 1;
		if (entry->kind != TRACE_RETURN)
			state[conn] = token_of(entry);
	}
}

static void take_feedback(struct player *player)
{
	struct session *session = &player->runner->session;

	if (session->link->take_coverage)
		session->link->take_coverage(session->link, player->counts);
	/* Told how often, an engine would keep far more inputs than a guest has time to vary. */
	for (size_t i = 0; i < COVERAGE_SIZE; i++)
		player->counts[i] = player->counts[i] && player->feedback == FEEDBACK_COVERAGE;
	if (player->feedback == FEEDBACK_REPLIES)
		count_replies(&session->tester.trace, player->counts);
}

/* Returns where the device waits, a frame to a line, which the caller frees. */
static char *read_stack(struct session *session)
{
	const struct line *reply = session_await_or_hang(
		session, agent_client_call(&session->agent, "blocked"), "reading stacks");
	const char *frames = reply ? line_value(reply, "text") : NULL;
	struct text stack = { 0 };
	char *lines;

	for (size_t len; frames && *frames; frames += len) {
		len = strcspn(frames, "]") + !!strchr(frames, ']');
		text_add(&stack, "%.*s\n", (int)len, frames);
	}
	lines = alloc_string(text_str(&stack));
	text_free(&stack);
	return lines;
}

static bool is_a_known_hang(const struct player *player, const char *stack)
{
	struct symptoms seen = { .count = 0 };
	bool known;

	symptoms_add_crash(&seen, HANG, stack);
	known = *stack && player->is_known && player->is_known(player->owner, seen.list->signature);
	symptoms_clear(&seen);
	return known;
}

/* Returns where the device is stuck, which the caller frees, or null. */
static char *tear_down(const struct player *player)
{
	struct session *session = &player->runner->session;
	size_t tag = session_hang_up(session);

	if (session->target->idles && session_idle(session) &&
	    agent_client_reply(&session->agent, tag))
		return NULL;
	for (bool last = !player->is_known || !session->target->idles;; last = true) {
		nsec_t patience = last ? TEARDOWN_PATIENCE : KNOWN_HANG_PATIENCE;
		char *stack;

		if (session_await(session, tag,
				  session_now(session) + session_scale(session, patience))) {
			session_idle(session);
			return NULL;
		}
		stack = read_stack(session);
		if (!session_has_ended(session) && (last || is_a_known_hang(player, stack))) {
			text_add(&session->crash, HANG);
			return stack;
		}
		free(stack);
		if (session_has_ended(session))
			return NULL;
	}
}

bool player_play(struct player *player, const struct scenario *scenario)
{
	struct result result = { .scenario = scenario };
	struct runner *runner;
	char *stuck = NULL;
	bool sound;

	begin(player);
	if (!player->runner && !open_session(player))
		return false;
	runner = player->runner;
	*runner = (struct runner){ scenario, runner->session, &result,
				   .description = &player->description };
	session_renew(&runner->session, random_next(&player->random));
	runner_begin(runner);
	if (scenario->needs & BIT(CAPABILITY_RESOURCES))
		runner->resources_at_start = session_ask(&runner->session, "resources");
	if (!session_has_ended(&runner->session))
		run_block(runner, &scenario->body);
	if (!session_has_ended(&runner->session))
		stuck = tear_down(player);
	take_feedback(player);
	stop_listening(&runner->session);
	runner_end(runner);

	sound = !session_has_ended(&runner->session) || close_session(player, stuck ? stuck : "");
	symptoms_add_violations(&player->symptoms, &result);
	result_free(&result);
	free(stuck);
	return sound;
}

bool player_play_input(struct player *player, const struct input *input)
{
	struct text text = { 0 };
	struct scenario *scenario;
	struct error error;
	bool sound;

	begin(player);
	input_print_header(&text, input);
	input_print_steps(&text, input);
	if (scenario_parse_text(text_str(&text), "input", &scenario, &error))
		text_add(&player->error, "%s", error.message);
	text_free(&text);
	if (!scenario)
		return false;
	sound = player_play(player, scenario);
	scenario_free(scenario);
	return sound;
}

bool player_examine(struct player *player, nsec_t wait)
{
	struct session *session = player->runner ? &player->runner->session : NULL;
	const char *leaks = NULL;
	char *message;

	begin(player);
	if (!session || !player->target->checks_memory)
		return true;
	/* An input can ask for a TimeWait of hours. */
	if (session_pump_until(session, session_now(session) + wait))
		leaks = session_leaks(session, true, true);
	if (session_has_ended(session))
		return close_session(player, "");
	message = text_format("leak: %s", leaks ? leaks : "");
	symptoms_add_crash(&player->symptoms, message, "");
	free(message);
	return true;
}

void player_free(struct player *player)
{
	player_drop(player);
	begin(player);
	free(player->past.first_ids);
}
