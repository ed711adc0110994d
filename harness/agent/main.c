// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads calls from standard input and runs each in a thread, so that none can block the rest. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent.h"

#define THREAD_STACK_SIZE ((size_t)256 * 1024)
#define SETTLE_MICROSECONDS 20000

static int call_destroy(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	return endpoint_destroy(line_number(line, "id", -1));
}

static int call_reset(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	endpoint_destroy_all();
	libibcm_destroy_all();
	return 0;
}

static int call_sync(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	/* Give the kernel's work queues the CPU, then report all that they raised. */
	usleep(SETTLE_MICROSECONDS);
	events_drain();
	kernel_log_drain();
	probes_drain();
	return 0;
}

enum subject {
	NO_ID,
	NEW_ID,
	KNOWN_ID
};

static const struct verb {
	const char *name;
	enum subject subject;
	verb_handler *run;
} verbs[] = {
	{ "listen", NEW_ID, call_listen },
	{ "connect", NEW_ID, call_connect },
	{ "accept", KNOWN_ID, call_accept },
	{ "reject", KNOWN_ID, call_reject },
	{ "establish", KNOWN_ID, call_establish },
	{ "notify", KNOWN_ID, call_notify },
	{ "disconnect", KNOWN_ID, call_disconnect },
	{ "query", KNOWN_ID, call_query },
	{ "post_send", KNOWN_ID, call_post_send },
	{ "destroy", NO_ID, call_destroy },
	{ "reset", NO_ID, call_reset },
	{ "sync", NO_ID, call_sync },
	{ "describe", NO_ID, call_describe },
	{ "resources", NO_ID, call_resources },
	{ "drops", NO_ID, call_drops },
	{ "replug", NO_ID, call_replug },
	{ "trace", NO_ID, call_trace },
	{ "baseline", NO_ID, call_baseline },
	{ "health", NO_ID, call_health },
	{ "build_id", NO_ID, call_build_id },
	{ "section", NO_ID, call_section },
	{ "blocked", NO_ID, call_blocked },
	{ "cm_", NO_ID, call_libibcm }, /* all that start so */
	{ 0 },
};

struct job {
	struct line line;
	const struct verb *verb;
	struct endpoint *endpoint;
};

static void finish(struct job *job, int err, const char *pairs)
{
	if (job->endpoint)
		endpoint_release(job->endpoint);
	say("done tag=%" PRId64 " error=%d%s", line_number(&job->line, "tag", 0), -err, pairs);
	free(job);
}

static void *run_job(void *argument)
{
	struct job *job = argument;
	struct answer answer = { .len = 0 };
	int err = job->verb->run(job->endpoint, &job->line, &answer);

	finish(job, err, answer.chars);
	return NULL;
}

/* Ids are looked up here, in the order of the lines, before the threads can race. */
static int start_job(struct job *job, const pthread_attr_t *attributes)
{
	int64_t number = line_number(&job->line, "id", -1);
	const char *name =
		strncmp(line_command(&job->line), "cm_", 3) ? line_command(&job->line) : "cm_";
	pthread_t thread;
	int err = 0;

	for (job->verb = verbs; strcmp(job->verb->name, name) != 0;)
		if (!(++job->verb)->name)
			return -EOPNOTSUPP;
	if (job->verb->subject == NEW_ID)
		err = endpoint_create(number, &job->endpoint);
	if (job->verb->subject == KNOWN_ID) {
		job->endpoint = endpoint_hold(number);
		err = job->endpoint ? 0 : -EBADF;
	}
	return err ? err : -pthread_create(&thread, attributes, run_job, job);
}

static void serve(void)
{
	pthread_attr_t attributes;
	char *chars = NULL;
	size_t room = 0;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	while (getline(&chars, &room, stdin) > 0) {
		struct job *job = calloc(1, sizeof(*job));
		int err;

		if (!job)
			abort();
		err = line_parse(&job->line, chars);
		if (!strcmp(line_command(&job->line), "quit")) {
			free(job);
			break;
		}
		if (!err && !strcmp(line_command(&job->line), "idle")) {
			say_when_idle(&job->line);
			free(job);
			continue;
		}
		if (err || !strcmp(line_command(&job->line), "ping")) {
			probes_drain();
			finish(job, err, "");
			continue;
		}
		err = start_job(job, &attributes);
		if (err)
			finish(job, err, "");
	}
	free(chars);
}

int main(int argc, char **argv)
{
	if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
		fputs("usage: rdmadrill-agent [DEVICE]\n"
		      "Makes the rdma_cm calls that rdmadrill writes to its standard input.\n",
		      stderr);
		return 2;
	}
	device_name = argv[1];
	if (events_start()) {
		perror("rdmadrill-agent: cannot open rdma_cm (is the rdma_ucm module loaded?)");
		return 3;
	}
	say("hello protocol=%d", AGENT_PROTOCOL);
	kernel_log_start();
	serve();
	probes_stop();
	/* Threads may be stuck in the kernel; it destroys the ids for us. */
	_exit(0);
}
