// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "campaign/engine.h"
#include "campaign/triage.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/process.h"

/* Inputs between two restores of a guest. */
#define BATCH_SIZE 2000
/* And between two looks at its memory, since a crash takes along any leak that was not yet seen. */
#define MOST_UNCHECKED 300
#define LEAST_UNCHECKED 10
#define SHARE_FOR_TRIAGE 8
#define REPEAT_INTERVAL 100
#define LATE_FREES (2 * SEC)
/* The inputs that it takes a restored guest to get up to speed. */
#define WARMING_UP 8
#define MOST_ERRORS_IN_A_ROW 5
#define ENGINE_LINES_KEPT 12

struct worker {
	struct campaign *campaign;
	struct executor executor;
	struct history history;
	size_t checked; /* of those inputs */
	struct input input;
	uint8_t counts[COVERAGE_SIZE];
	uint64_t offered, played;
	unsigned int errors;
	struct text engine_output;
};

static void restart_device(struct worker *worker)
{
	executor_release(&worker->executor);
	worker->checked = 0;
	while (worker->history.count)
		text_free(&worker->history.inputs[--worker->history.count]);
	pthread_mutex_lock(&worker->campaign->lock);
	worker->campaign->restores++;
	pthread_mutex_unlock(&worker->campaign->lock);
}

/* A unconfirmed bucket is triaged again once it is eight times as common, if triage has time to
 * spare. */
static bool is_due(const struct campaign *campaign, const struct bucket *entry)
{
	bool has_time = campaign->triage_time * SHARE_FOR_TRIAGE <
			(clock_now() - campaign->started) * campaign->jobs;

	return entry->status == BUCKET_UNCONFIRMED && !entry->in_triage &&
	       (!entry->count_at_triage ||
		(entry->count >= 8 * entry->count_at_triage && has_time));
}

/* Counts the signature, and returns its bucket if this worker is to triage it. */
static struct bucket *claim(struct campaign *campaign, const struct signature *signature)
{
	struct bucket *entry = NULL;

	pthread_mutex_lock(&campaign->lock);
	if (!campaign->known_rules[signature->rule])
		entry = campaign_add_bucket(campaign, signature);
	if (entry)
		entry->count++;
	if (entry && is_due(campaign, entry)) {
		entry->in_triage = true;
		entry->count_at_triage = entry->count;
	} else {
		entry = NULL;
	}
	pthread_mutex_unlock(&campaign->lock);
	return entry;
}

static void handle_signatures(struct worker *worker, bool late)
{
	struct signatures seen = worker->executor.signatures;
	bool disturbed = worker->executor.lost_device;
	size_t cleared = late ? worker->checked : 0;
	const struct history suspects = { cleared ? worker->history.inputs + cleared
						  : worker->history.inputs,
					  worker->history.count - cleared };

	worker->executor.signatures = (struct signatures){ .count = 0 };
	for (size_t i = 0; i < seen.count; i++) {
		struct bucket *entry = claim(worker->campaign, &seen.list[i]);

		if (entry)
			triage(worker->campaign, &worker->executor, entry, &suspects, &seen.log,
			       late);
		disturbed |= !!entry;
	}
	signatures_clear(&seen);
	if (disturbed)
		restart_device(worker);
}

static bool has_new_signature(struct worker *worker)
{
	const struct signatures *signatures = &worker->executor.signatures;
	bool news = false;

	pthread_mutex_lock(&worker->campaign->lock);
	for (size_t i = 0; i < signatures->count; i++)
		news |= !campaign_find_bucket(worker->campaign, signatures->list[i].name);
	pthread_mutex_unlock(&worker->campaign->lock);
	return news;
}

static bool is_known(void *owner, const char *signature)
{
	struct campaign *campaign = owner;
	const struct bucket *entry;
	bool known;

	pthread_mutex_lock(&campaign->lock);
	entry = campaign_find_bucket(campaign, signature);
	known = entry && entry->status != BUCKET_UNCONFIRMED;
	pthread_mutex_unlock(&campaign->lock);
	return known;
}

static void check_leaks(struct worker *worker)
{
	if (worker->checked == worker->history.count)
		return;
	if (!executor_check_leaks(&worker->executor, 0) && !worker->executor.lost_device &&
	    has_new_signature(worker))
		executor_check_leaks(&worker->executor, LATE_FREES);
	handle_signatures(worker, true);
	worker->checked = worker->history.count;
}

static bool play(struct worker *worker, const uint8_t *bytes, size_t len)
{
	struct executor *executor = &worker->executor;

	text_add_raw(ARRAY_PUSH(worker->history.inputs, worker->history.count), bytes, len);
	worker->errors = executor_run_input(executor, &worker->input) ? worker->errors + 1 : 0;
	if (worker->errors == MOST_ERRORS_IN_A_ROW && !interrupt_signal())
		campaign_fail(worker->campaign, &executor->error);
	return !executor->lost_device;
}

/* Of the places that either of two runs has reached, the share that both have. */
static void measure_stability(struct worker *worker, const uint8_t *bytes, size_t len)
{
	size_t both = 0, either = 0;

	if (worker->executor.signatures.count || !play(worker, bytes, len))
		return;
	for (size_t i = 0; i < COVERAGE_SIZE; i++) {
		both += worker->counts[i] && worker->executor.counts[i];
		either += worker->counts[i] || worker->executor.counts[i];
	}
	pthread_mutex_lock(&worker->campaign->lock);
	worker->campaign->repeats += either > 0;
	worker->campaign->stability += either ? (double)both / (double)either : 0;
	pthread_mutex_unlock(&worker->campaign->lock);
}

static bool admit(struct worker *worker, const uint8_t *bytes, size_t len)
{
	struct campaign *campaign = worker->campaign;
	bool held_back;

	if (input_decode(&worker->input, bytes, len) ||
	    worker->input.dialect != dialect_of(campaign->target))
		return false;
	input_restrict(&worker->input, campaign->target->capabilities);
	pthread_mutex_lock(&campaign->lock);
	/* An engine starts with its corpus, and would drop for good a seed that was held back. */
	held_back = ++worker->offered > campaign->first_corpus &&
		    throttle_holds_back(&campaign->throttle, &worker->input);
	campaign->held_back += held_back;
	pthread_mutex_unlock(&campaign->lock);
	return !held_back;
}

/* Both hold only 0 and 1. Without a branch, the compiler takes many bytes at a time. */
static bool add_seen(uint8_t *restrict seen, const uint8_t *restrict counts)
{
	uint8_t novel = 0;

	for (size_t i = 0; i < COVERAGE_SIZE; i++) {
		novel |= counts[i] & ~seen[i];
		seen[i] |= counts[i];
	}
	return novel;
}

/* An input that crashes the device counts nothing, so that the engine does not build on it. */
static void execute(struct worker *worker, const uint8_t *bytes, size_t len)
{
	struct campaign *campaign = worker->campaign;
	nsec_t start = clock_now();
	bool survived = play(worker, bytes, len), novel;

	if (survived && !campaign->disk_full)
		memcpy(worker->counts, worker->executor.counts, COVERAGE_SIZE);
	pthread_mutex_lock(&campaign->lock);
	campaign->executions++;
	throttle_learn(&campaign->throttle, &worker->input, !survived);
	throttle_charge(&campaign->throttle, clock_now() - start,
			!survived || worker->history.count <= WARMING_UP);
	novel = survived && add_seen(campaign->seen, worker->executor.counts);
	pthread_mutex_unlock(&campaign->lock);

	if (survived && ++worker->played % REPEAT_INTERVAL == 0 && !campaign->disk_full)
		measure_stability(worker, bytes, len);
	handle_signatures(worker, false);
	novel &= worker->offered > campaign->first_corpus;
	if (worker->history.count >= BATCH_SIZE ||
	    worker->history.count - worker->checked >= (novel ? LEAST_UNCHECKED : MOST_UNCHECKED))
		check_leaks(worker);
	if (worker->history.count >= BATCH_SIZE)
		restart_device(worker);
}

/* Returns false once the engine has gone. */
static bool serve(struct worker *worker, int socket)
{
	uint8_t packet[1 + INPUT_MAX_SIZE];
	ssize_t len = recv(socket, packet, sizeof(packet), 0);

	if (len <= 0)
		return false;
	memset(worker->counts, 0, COVERAGE_SIZE);
	if (admit(worker, packet + 1, len - 1))
		execute(worker, packet + 1, len - 1);
	/* Both engines give up on a target that shows no coverage at all. */
	worker->counts[COVERAGE_SIZE - 1] = 1;
	return send(socket, worker->counts, COVERAGE_SIZE, MSG_NOSIGNAL) > 0;
}

static bool read_output(struct worker *worker, int fd)
{
	struct text *output = &worker->engine_output;
	char block[4096];
	ssize_t len = recv(fd, block, sizeof(block), MSG_DONTWAIT);

	text_add_raw(output, block, MAX(len, 0));
	text_drop_front(output, text_last_lines(output, ENGINE_LINES_KEPT));
	return len > 0;
}

static void serve_engine(struct worker *worker, pid_t engine, int socket, int output)
{
	struct pollfd fds[3] = { { socket, POLLIN }, { output, POLLIN } };
	struct campaign *campaign = worker->campaign;
	struct text last_lines = { 0 };
	struct error error;
	bool alive = true;
	int status;

	while (alive && !campaign->stopping && !interrupt_poll(fds, 2, clock_now() + SEC)) {
		if (fds[1].revents && !read_output(worker, output))
			fds[1].fd = -1;
		alive = !fds[0].revents || serve(worker, socket);
	}
	/* Its files are whole at any time, and it may be waiting for us. */
	if (alive)
		kill(-engine, SIGKILL);
	status = process_reap(engine);
	while (read_output(worker, output))
		;
	text_add_last_lines(&last_lines, &worker->engine_output, ENGINE_LINES_KEPT);
	if (!alive && status) {
		error_set(&error, -ECHILD, "the engine has ended with status %d:\n%s", status,
			  text_str(&last_lines));
		campaign_fail(campaign, &error);
	}
	text_free(&last_lines);
}

void worker_run(struct campaign *campaign, unsigned int number)
{
	struct worker *worker = alloc_zeroed(sizeof(*worker));
	int relay[2] = { -1, -1 }, output[2] = { -1, -1 };
	pid_t engine = -EMFILE;
	struct error error;

	worker->campaign = campaign;
	executor_init(&worker->executor, campaign->target, campaign->feedback,
		      campaign->seed + campaign->earlier_executions + ((uint64_t)number << 48));
	worker->executor.is_known = is_known;
	worker->executor.owner = campaign;
	if (!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, relay) &&
	    !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, output))
		engine = engine_start(campaign, number, relay[1], output[1]);
	close(relay[1]);
	close(output[1]);
	if (engine < 0) {
		error_set_errno(&error, engine, "cannot start the engine");
		campaign_fail(campaign, &error);
	} else {
		serve_engine(worker, engine, relay[0], output[0]);
	}
	if (!interrupt_signal())
		check_leaks(worker);
	if (worker->executor.has_heard_device)
		campaign->has_heard_device = true;

	close(relay[0]);
	close(output[0]);
	restart_device(worker);
	executor_free(&worker->executor);
	text_free(&worker->engine_output);
	free(worker->history.inputs);
	free(worker);
}
