/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A fuzzing campaign: engines choose inputs, and a worker beside each owns a device and plays them.
 */

#include <pthread.h>

#include "campaign/player.h"
#include "campaign/throttle.h"
#include "lab/lab.h"
#include "os/string_list.h"
#include "reports/expectations.h"

#define CAMPAIGN_FORMAT 1
#define CAMPAIGN_MAX_CASES 1000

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

enum standing {
	STANDING_FOUND,
	STANDING_EXPECTED, /* a scenario that the expectations list shows the same */
	STANDING_DOUBTFUL, /* a run did not confirm it */
};

/* All that is known about one signature. */
struct fuzz_case {
	struct symptom symptom;
	enum standing standing;
	bool in_triage;
	uint64_t count, heard_at; /* times seen: in all, and up to its last triage */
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
	const char *replay; /* the command that runs a scenario on the same target */
	const struct target *target;
	struct lab *lab; /* null for other targets */
	enum feedback feedback;
	bool known_rules[RULE_COUNT];
	int lock_file;
	uint64_t first_corpus; /* its inputs, when the engines start */

	pthread_mutex_t lock; /* over all below */
	nsec_t started, earlier_time;
	nsec_t triage_time; /* of all jobs, since it was last started */
	_Atomic bool stopping, disk_full;
	struct text error; /* which has stopped it */
	uint64_t executions, earlier_executions, held_back, restores;
	uint64_t repeats;
	double stability; /* summed over the repeats */
	bool seen[COVERAGE_SIZE];
	struct fuzz_case cases[CAMPAIGN_MAX_CASES];
	size_t case_count;
	struct crash_throttle throttle;
	json_t *progress; /* coverage over time */
};

/* The inputs since the device was last fresh, each in its stored form. */
struct history {
	struct text *inputs;
	size_t count;
};

/* What a finding's directory holds. */
struct artifacts {
	struct text scenario, log;
	struct text record;  /* of a run that has shown it */
	const char *capture; /* a path, or null */
};

/* campaign.c. Playing the scenarios that are expected to crash tells their signatures. */
void campaign_learn_expected(struct campaign *campaign, struct scenario *const *scenarios,
			     size_t count);
void campaign_run(struct campaign *campaign);
void campaign_fail(struct campaign *campaign, const char *format, ...) PRINTF_LIKE(2, 3);

/* These want the lock held. A new case is doubtful, and null beyond the limit. */
double campaign_seconds(const struct campaign *campaign);
struct fuzz_case *campaign_find(struct campaign *campaign, const char *signature);
struct fuzz_case *campaign_case(struct campaign *campaign, const struct symptom *symptom);
size_t campaign_findings(const struct campaign *campaign);

/* worker.c */
void worker_run(struct campaign *campaign, unsigned int number);

/* engine.c. Returns the process id or a negative errno. */
pid_t engine_start(const struct campaign *campaign, unsigned int number, int socket, int output);

/* triage.c. @late says that it was seen on examining the device, and not during an input. */
void triage(struct campaign *campaign, struct player *player, struct fuzz_case *entry,
	    const struct history *history, const struct text *log, bool late);

/* store.c */
int store_open(struct campaign *campaign, struct error *error);
int store_merge(struct campaign *campaign, const char *directory, struct error *error);
int store_save(struct campaign *campaign, struct error *error);
int store_finding(struct campaign *campaign, const struct fuzz_case *entry,
		  const struct artifacts *artifacts, struct error *error);
void store_close(struct campaign *campaign);

/* page.c */
int campaign_write_page(const struct campaign *campaign, json_t *stats, struct error *error);

/* corpus.c. An input's file is named after its bytes, so that it is there only once. */
int corpus_add(const char *directory, const void *bytes, size_t len, struct error *error);
int corpus_add_seeds(const char *directory, const struct scenario *scenario, enum dialect dialect,
		     struct error *error);

/* Takes in the inputs of the campaign in @from, whichever engine has kept them. */
int corpus_gather(const char *directory, const char *from, struct error *error);
uint64_t directory_size(const char *directory);
uint64_t corpus_count(const char *campaign_directory);
