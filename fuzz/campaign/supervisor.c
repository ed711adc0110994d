// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/supervisor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "campaign/corpus.h"
#include "campaign/executor.h"
#include "campaign/store.h"
#include "campaign/worker.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/streams.h"
#include "reports/lcov.h"

#define CLEAR_LINE "\r\033[K"
#define TICK (200 * MSEC)
#define SAVE_INTERVAL (10 * SEC)

struct job {
	pthread_t thread;
	struct campaign *campaign;
	unsigned int number;
	_Atomic bool done;
};

static void expect_all(struct campaign *campaign, const struct signatures *signatures)
{
	for (size_t i = 0; i < signatures->count; i++) {
		struct bucket *entry =
			signatures->list[i].kind == FAULT_NONE
				? NULL
				: campaign_add_bucket(campaign, &signatures->list[i]);

		if (entry)
			entry->status = BUCKET_EXPECTED;
	}
}

void campaign_learn_expected(struct campaign *campaign, struct scenario *const *scenarios,
			     size_t count)
{
	struct executor *executor = alloc_zeroed(sizeof(*executor));

	executor_init(executor, campaign->target, FEEDBACK_NONE, campaign->seed);
	for (size_t i = 0; i < count && !interrupt_signal(); i++) {
		executor_run(executor, scenarios[i]);
		expect_all(campaign, &executor->signatures);
		executor_check_leaks(executor, SEC);
		expect_all(campaign, &executor->signatures);
		executor_release(executor);
	}
	executor_free(executor);
	free(executor);
}

static void describe(struct campaign *campaign, struct text *line)
{
	int seconds = (int)campaign_seconds(campaign);
	size_t seen = 0, in_triage = 0;

	for (size_t i = 0; i < COVERAGE_SIZE; i++)
		seen += campaign->seen[i];
	for (size_t i = 0; i < campaign->bucket_count; i++)
		in_triage += campaign->buckets[i].in_triage;
	text_add(line, "%d:%02d:%02d  %" PRIu64 " inputs, %.0f/s  ", seconds / 3600,
		 seconds / 60 % 60, seconds % 60, campaign->executions,
		 (double)(campaign->executions - campaign->earlier_executions) * SEC /
			 (double)(clock_now() - campaign->started));
	if (campaign->lab)
		lcov_summarise(&campaign->lab->coverage, line);
	else
		text_add(line, "%zu kinds of reply", seen);
	text_add(line, "  findings: %zu%s%s", campaign_findings(campaign),
		 in_triage ? ", in triage" : "",
		 campaign->disk_full ? "  (disk limit reached)" : "");
}

/* A terminal gets one line that changes, and a log a new one now and then. */
static void show_status(struct campaign *campaign, bool milestone)
{
	struct text line = { 0 };

	if (!milestone && !isatty(STDOUT_FILENO))
		return;
	pthread_mutex_lock(&campaign->lock);
	describe(campaign, &line);
	pthread_mutex_unlock(&campaign->lock);
	if (isatty(STDOUT_FILENO))
		streams_write_raw(CLEAR_LINE, strlen(CLEAR_LINE));
	printf(isatty(STDOUT_FILENO) ? "%s" : "%s\n", text_str(&line));
	fflush(stdout);
	text_free(&line);
}

static void save(struct campaign *campaign)
{
	struct error error = { 0 };

	campaign->disk_full =
		directory_size(campaign->directory) >> 20 >= campaign->options->megabytes;
	pthread_mutex_lock(&campaign->lock);
	store_save(campaign, &error);
	pthread_mutex_unlock(&campaign->lock);
	if (error.code)
		campaign_fail(campaign, &error);
}

static void *work(void *argument)
{
	struct job *job = argument;

	worker_run(job->campaign, job->number);
	job->done = true;
	return NULL;
}

static bool any_at_work(const struct job *jobs, size_t count)
{
	while (count && jobs[count - 1].done)
		count--;
	return count;
}

int campaign_run(struct campaign *campaign)
{
	struct job *jobs = alloc_zeroed(campaign->jobs * sizeof(*jobs));
	nsec_t saved_at = campaign->started = clock_now();
	size_t count = 0;

	campaign->earlier_executions = campaign->executions;
	campaign->first_corpus = corpus_count(campaign->directory);
	save(campaign);
	for (; count < campaign->jobs && campaign->options->time_limit; count++) {
		jobs[count] = (struct job){ .campaign = campaign, .number = count };
		if (pthread_create(&jobs[count].thread, NULL, work, &jobs[count]))
			break;
	}
	while (any_at_work(jobs, count)) {
		bool due = clock_now() - saved_at >= SAVE_INTERVAL;

		usleep(TICK / USEC);
		if (clock_now() - campaign->started >= campaign->options->time_limit ||
		    interrupt_signal())
			campaign->stopping = true;
		if (due) {
			saved_at = clock_now();
			save(campaign);
		}
		show_status(campaign, due);
	}
	while (count)
		pthread_join(jobs[--count].thread, NULL);
	save(campaign);
	show_status(campaign, true);
	if (isatty(STDOUT_FILENO))
		putchar('\n');
	free(jobs);
	return campaign->error.code;
}
