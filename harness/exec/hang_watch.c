// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/hang_watch.h"

#define QUIET_LOOKS 4

/* Another task or a timer would have to wake it. A key that is left out proves nothing. */
static bool cannot_wake(const struct hang_watch *watch, const struct line *reply, bool loops,
			nsec_t now)
{
	int64_t left = (watch->start + watch->policy.limit - now) / MSEC;

	left = left > 0 ? left : 0;
	return line_number(reply, "idle", 0) && line_number(reply, "timer", 0) > left &&
	       (loops || line_number(reply, "timeout", 0) > left);
}

static bool take_look(struct hang_watch *watch, const struct line *reply, nsec_t now)
{
	const char *stack = line_value(reply, "text") ? line_value(reply, "text") : "";
	int64_t thread = line_number(reply, "thread", 0);
	int64_t switches = line_number(reply, "switches", 0);
	const json_t *known = *stack ? json_object_get(watch->known, stack) : NULL;
	bool stays = thread == watch->thread && !strcmp(stack, text_str(&watch->stack));
	bool has_run = switches != watch->switches;

	watch->loops = stays && (watch->loops || has_run);
	if (stays && !has_run && cannot_wake(watch, reply, json_is_true(known), now))
		watch->quiet_looks++;
	else
		watch->quiet_looks = 0;
	watch->thread = thread;
	watch->switches = switches;
	text_free(&watch->stack);
	text_add_printable(&watch->stack, stack, strlen(stack));
	return known && (watch->policy.guesses || watch->quiet_looks >= QUIET_LOOKS);
}

bool hang_watch_poll(struct hang_watch *watch, nsec_t now)
{
	const struct line *reply = watch->tag ? agent_client_reply(watch->agent, watch->tag) : NULL;
	bool is_known = reply && take_look(watch, reply, now);

	if (reply) {
		watch->due = agent_client_error(reply) ? NEVER : now + watch->policy.interval;
		agent_client_forget(watch->agent, watch->tag);
		watch->tag = 0;
	} else if (now >= watch->due) {
		watch->tag = agent_client_call(watch->agent, "blocked");
		watch->due = NEVER;
	}
	return is_known;
}

json_t *hang_watch_describe(const struct hang_watch *watch)
{
	return watch->stack.len ? json_pack("{sb}", text_str(&watch->stack), watch->loops) : NULL;
}
