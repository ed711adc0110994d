// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One job: it serves one engine, and owns the device that the engine's inputs are played on. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "campaign/campaign.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/process.h"

/* Inputs between two restores of a guest. */
#define BATCH_SIZE 2000
/* And between two looks at its memory, since a crash takes along any leak that was not yet seen. */
#define MOST_UNEXAMINED 300
#define LEAST_UNEXAMINED 10
#define SHARE_FOR_TRIAGE 8
#define REPEAT_INTERVAL 100
#define LATE_FREES (2 * SEC)
/* The inputs that it takes a restored guest to get up to speed. */
#define WARMING_UP 8
#define MOST_ERRORS_IN_A_ROW 5
#define ENGINE_LINES_KEPT 12

struct worker {
	struct campaign *campaign;
	struct player player;
	struct history history;
	size_t examined; /* of those inputs */
	struct input input;
	uint8_t counts[COVERAGE_SIZE];
	uint64_t offered, played;
	unsigned int errors;
	struct text engine_output;
};

static void start_afresh(struct worker *worker)
{
	player_drop(&worker->player);
	worker->examined = 0;
	while (worker->history.count)
		text_free(&worker->history.inputs[--worker->history.count]);
	pthread_mutex_lock(&worker->campaign->lock);
	worker->campaign->restores++;
	pthread_mutex_unlock(&worker->campaign->lock);
}

/* A doubtful case is heard again once it is eight times as common, if triage has time to spare. */
static bool is_due(const struct campaign *campaign, const struct fuzz_case *entry)
{
	bool has_time = campaign->triage_time * SHARE_FOR_TRIAGE <
			(clock_now() - campaign->started) * campaign->jobs;

	return entry->standing == STANDING_DOUBTFUL && !entry->in_triage &&
	       (!entry->heard_at || (entry->count >= 8 * entry->heard_at && has_time));
}

/* Counts the symptom, and returns its case if this worker is to triage it. */
static struct fuzz_case *claim(struct campaign *campaign, const struct symptom *symptom)
{
	struct fuzz_case *entry = NULL;

	pthread_mutex_lock(&campaign->lock);
	if (!campaign->known_rules[symptom->rule])
		entry = campaign_case(campaign, symptom);
	if (entry)
		entry->count++;
	if (entry && is_due(campaign, entry)) {
		entry->in_triage = true;
		entry->heard_at = entry->count;
	} else {
		entry = NULL;
	}
	pthread_mutex_unlock(&campaign->lock);
	return entry;
}

static void follow_up(struct worker *worker, bool late)
{
	struct symptoms seen = worker->player.symptoms;
	bool disturbed = !worker->player.runner;
	size_t cleared = late ? worker->examined : 0;
	const struct history suspects = { cleared ? worker->history.inputs + cleared
						  : worker->history.inputs,
					  worker->history.count - cleared };

	worker->player.symptoms = (struct symptoms){ .count = 0 };
	for (size_t i = 0; i < seen.count; i++) {
		struct fuzz_case *entry = claim(worker->campaign, &seen.list[i]);

		if (entry)
			triage(worker->campaign, &worker->player, entry, &suspects, &seen.log,
			       late);
		disturbed |= !!entry;
	}
	symptoms_clear(&seen);
	if (disturbed)
		start_afresh(worker);
}

static bool has_news(struct worker *worker)
{
	const struct symptoms *symptoms = &worker->player.symptoms;
	bool news = false;

	pthread_mutex_lock(&worker->campaign->lock);
	for (size_t i = 0; i < symptoms->count; i++)
		news |= !campaign_find(worker->campaign, symptoms->list[i].signature);
	pthread_mutex_unlock(&worker->campaign->lock);
	return news;
}

static bool is_known(void *owner, const char *signature)
{
	struct campaign *campaign = owner;
	const struct fuzz_case *entry;
	bool known;

	pthread_mutex_lock(&campaign->lock);
	entry = campaign_find(campaign, signature);
	known = entry && entry->standing != STANDING_DOUBTFUL;
	pthread_mutex_unlock(&campaign->lock);
	return known;
}

static void examine(struct worker *worker)
{
	if (worker->examined == worker->history.count)
		return;
	if (player_examine(&worker->player, 0) && worker->player.runner && has_news(worker))
		player_examine(&worker->player, LATE_FREES);
	follow_up(worker, true);
	worker->examined = worker->history.count;
}

static bool play(struct worker *worker, const uint8_t *bytes, size_t len)
{
	struct player *player = &worker->player;

	text_add_raw(ARRAY_PUSH(worker->history.inputs, worker->history.count), bytes, len);
	worker->errors = player_play_input(player, &worker->input) ? 0 : worker->errors + 1;
	if (worker->errors == MOST_ERRORS_IN_A_ROW && !interrupt_signal())
		campaign_fail(worker->campaign, "%s", text_str(&player->error));
	return player->runner;
}

/* Of the places that either of two runs has reached, the share that both have. */
static void measure_stability(struct worker *worker, const uint8_t *bytes, size_t len)
{
	size_t both = 0, either = 0;

	if (worker->player.symptoms.count || !play(worker, bytes, len))
		return;
	for (size_t i = 0; i < COVERAGE_SIZE; i++) {
		both += worker->counts[i] && worker->player.counts[i];
		either += worker->counts[i] || worker->player.counts[i];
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
	worker->input.ipv6 &= !!(campaign->target->capabilities & BIT(CAPABILITY_IPV6));
	pthread_mutex_lock(&campaign->lock);
	/* An engine starts with its corpus, and would drop for good a seed that was held back. */
	held_back = ++worker->offered > campaign->first_corpus &&
		    throttle_holds_back(&campaign->throttle, &worker->input);
	campaign->held_back += held_back;
	pthread_mutex_unlock(&campaign->lock);
	return !held_back;
}

/* An input that crashes the device counts nothing, so that the engine does not build on it. */
static void execute(struct worker *worker, const uint8_t *bytes, size_t len)
{
	struct campaign *campaign = worker->campaign;
	nsec_t start = clock_now();
	bool survived = play(worker, bytes, len), novel = false;

	if (survived && !campaign->disk_full)
		memcpy(worker->counts, worker->player.counts, COVERAGE_SIZE);
	pthread_mutex_lock(&campaign->lock);
	campaign->executions++;
	throttle_learn(&campaign->throttle, &worker->input, !survived);
	throttle_charge(&campaign->throttle, clock_now() - start,
			!survived || worker->history.count <= WARMING_UP);
	for (size_t i = 0; survived && i < COVERAGE_SIZE; i++) {
		novel |= worker->player.counts[i] && !campaign->seen[i];
		campaign->seen[i] |= worker->player.counts[i];
	}
	pthread_mutex_unlock(&campaign->lock);

	if (survived && ++worker->played % REPEAT_INTERVAL == 0 && !campaign->disk_full)
		measure_stability(worker, bytes, len);
	follow_up(worker, false);
	novel &= worker->offered > campaign->first_corpus;
	if (worker->history.count >= BATCH_SIZE ||
	    worker->history.count - worker->examined >=
		    (novel ? LEAST_UNEXAMINED : MOST_UNEXAMINED))
		examine(worker);
	if (worker->history.count >= BATCH_SIZE)
		start_afresh(worker);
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

static void attend(struct worker *worker, pid_t engine, int socket, int output)
{
	struct pollfd fds[3] = { { socket, POLLIN }, { output, POLLIN } };
	struct campaign *campaign = worker->campaign;
	struct text last_words = { 0 };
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
	text_add_last_lines(&last_words, &worker->engine_output, ENGINE_LINES_KEPT);
	if (!alive && status)
		campaign_fail(campaign, "the engine has ended with status %d:\n%s", status,
			      text_str(&last_words));
	text_free(&last_words);
}

void worker_run(struct campaign *campaign, unsigned int number)
{
	struct worker *worker = alloc_zeroed(sizeof(*worker));
	int relay[2] = { -1, -1 }, output[2] = { -1, -1 };
	pid_t engine = -EMFILE;

	worker->campaign = campaign;
	worker->player = (struct player){ campaign->target, campaign->feedback,
					  campaign->seed + campaign->earlier_executions +
						  ((uint64_t)number << 48),
					  is_known, campaign };
	if (!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, relay) &&
	    !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, output))
		engine = engine_start(campaign, number, relay[1], output[1]);
	close(relay[1]);
	close(output[1]);
	if (engine < 0)
		campaign_fail(campaign, "cannot start the engine: %s", strerror(-engine));
	else
		attend(worker, engine, relay[0], output[0]);
	if (!interrupt_signal())
		examine(worker);

	close(relay[0]);
	close(output[0]);
	start_afresh(worker);
	player_free(&worker->player);
	text_free(&worker->engine_output);
	free(worker->history.inputs);
	free(worker);
}
