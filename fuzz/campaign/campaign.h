/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The state that the workers of a fuzzing campaign share. */

#include <pthread.h>

#include "campaign/feedback.h"
#include "campaign/throttle.h"
#include "exec/signature.h"
#include "lab/lab.h"
#include "os/string_list.h"

#define CAMPAIGN_FORMAT 1
#define CAMPAIGN_MAX_BUCKETS 1000

enum engine {
	ENGINE_LIBFUZZER,
	ENGINE_AFL,
};

struct campaign_options {
	enum engine engine;
	int feedback; /* -1 for the best that the target has */
	nsec_t time_limit;
	unsigned int megabytes;
	struct string_list engine_options, merged;
};

enum bucket_status {
	BUCKET_FOUND,
	BUCKET_EXPECTED,    /* a scenario that the expectations list shows the same */
	BUCKET_UNCONFIRMED, /* a run did not confirm it */
};

/* All that is known about one signature. */
struct bucket {
	struct signature signature;
	enum bucket_status status;
	bool in_triage;
	uint64_t count, count_at_triage; /* times seen: in all, and up to its last triage */
	unsigned int attempts, reproduced;
	size_t inputs; /* in its scenario */
	/* Of the campaign, when it was first seen. */
	double seconds;
	uint64_t executions;
};

struct campaign {
	const struct campaign_options *options;
	const char *directory, *target_name;
	const char *engine_program, *mutator; /* that ship with rdmadrill */
	unsigned int jobs;
	uint64_t seed;
	const char *replay;   /* the command that runs a scenario on the same target */
	const char *baseline; /* which stock results are expected, in words; may be empty */
	const struct target *target;
	struct lab *lab; /* null for other targets */
	enum feedback feedback;
	bool known_rules[RULE_COUNT];
	uint64_t first_corpus; /* its inputs, when the engines start */

	pthread_mutex_t lock; /* over all below */
	nsec_t started, earlier_time;
	nsec_t triage_time; /* of all jobs, since it was last started */
	_Atomic bool stopping, disk_full, has_heard_device;
	struct error error; /* which has stopped it */
	uint64_t executions, earlier_executions, held_back, restores;
	uint64_t repeats;
	double stability; /* summed over the repeats */
	uint8_t seen[COVERAGE_SIZE];
	struct bucket buckets[CAMPAIGN_MAX_BUCKETS];
	size_t bucket_count;
	struct crash_throttle throttle;
	json_t *progress; /* coverage over time */
};

/* Stops the campaign. The first failure is the one that is kept. */
void campaign_fail(struct campaign *campaign, const struct error *error);

/* These want the lock held. A new bucket is unconfirmed, and null beyond the limit. */
double campaign_seconds(const struct campaign *campaign);
struct bucket *campaign_find_bucket(struct campaign *campaign, const char *name);
struct bucket *campaign_add_bucket(struct campaign *campaign, const struct signature *signature);
size_t campaign_findings(const struct campaign *campaign);
