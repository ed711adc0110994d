/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * While a call is slow to return, this asks the agent where it is blocked. That gives a hang its
 * stack, and tells early that it is one which has been waited out before.
 */

#include "syntax/json.h"
#include "target/agent_client.h"

struct hang_policy {
	nsec_t limit;	 /* after which any call has hung */
	nsec_t interval; /* between two looks at the stack */
	/* A known stack is enough. Otherwise, nothing may be left that could wake the task. */
	bool guesses;
};

/* Set the first five, and zero the rest. */
struct hang_watch {
	struct agent_client *agent;
	struct hang_policy policy;
	/* Each key is a stack. Its value says whether the task wakes up there, to sleep again. */
	const json_t *known;
	nsec_t start, due;

	size_t tag;	   /* of the look that is under way, or 0 */
	struct text stack; /* at the last look */
	int64_t thread, switches;
	bool loops;
	int quiet_looks;
};

/* Call it after each wait, and by `due`. Returns whether the call is in a known hang. */
bool hang_watch_poll(struct hang_watch *watch, nsec_t now);
/* What a hang adds to `known`. Null if it has no stack. */
json_t *hang_watch_describe(const struct hang_watch *watch);
