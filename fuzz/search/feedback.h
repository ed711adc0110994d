/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What an input has made the device do, step by step: in the drivers' code, and in its answers. */

#include "engines/relay.h"
#include "exec/session.h"
#include "input/input.h"
#include "instruments/coverage.h"

#define FEEDBACK_MOST_FEATURES 32768
#define FEEDBACK_MOST_COMPARISONS 8192
#define FEEDBACK_MOST_POINTS 8192
#define FEEDBACK_SLOTS (1 << 16)

enum feedback_source {
	FEEDBACK_COVERAGE,
	FEEDBACK_REPLIES,
	FEEDBACK_NONE,
};

enum feature_kind {
	FEATURE_BLOCK,
	FEATURE_STATE, /* a small value that is compared, as states and counters are */
};

struct feature {
	uint32_t id;
	enum feature_kind kind;
};

/* Of a comparison. */
struct operands {
	uint32_t address;
	bool is_const; /* its first operand */
	uint64_t values[2];
};

struct preemption_point {
	uint32_t address;
	bool is_sync; /* at a lock, or behind a call that may sleep */
};

/* Each step has a part of each of the three lists. Only a point can be in a part twice. */
struct step_feedback {
	/* A state is named by the connection's first and last answer. It is 0 for a new one. */
	uint32_t state, next_state;
	uint32_t answers, blocks; /* a hash of each set */
	bool has_effect;	  /* it drew a message or an event, or its call succeeded */
	bool in_focus;
	const struct feature *features;
	const struct operands *comparisons;
	const struct preemption_point *points;
	size_t feature_count, comparison_count, point_count;
};

struct feedback {
	enum feedback_source source;
	/* For an engine: how often a step has passed each edge, and pairs of state and input. */
	uint8_t counts[RELAY_COUNTS];
	/* The last is the teardown. */
	struct step_feedback steps[INPUT_MAX_STEPS + 1];
	size_t step_count;
	bool allocation_has_failed;

	/* The rest is private. */
	struct {
		size_t record, trace_entry;
	} starts[INPUT_MAX_STEPS + 2];
	struct feature features[FEEDBACK_MOST_FEATURES];
	struct operands comparisons[FEEDBACK_MOST_COMPARISONS];
	struct preemption_point points[FEEDBACK_MOST_POINTS];
	size_t feature_count, comparison_count, point_count;
	/* A hash table of what the current step has had, with how often. */
	struct {
		uint32_t key, round, count;
	} slots[FEEDBACK_SLOTS];
	uint32_t round, input_count;
};

static inline uint32_t hash_pair(uint64_t first, uint64_t second)
{
	first = random_next(&first) ^ second;
	return (uint32_t)random_next(&first);
}

void feedback_clear(struct feedback *feedback);
void feedback_start_step(struct feedback *feedback, struct session *session);
/* After the teardown of @input. */
void feedback_finish(struct feedback *feedback, struct session *session, const struct input *input);
