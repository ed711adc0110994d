// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "probes.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tracefs.h"

#define INSTANCE "instances/rdmadrill"
#define LOCKSTEP_PROBE "/sys/module/rdmadrill_lockstep/parameters/probe"
#define OBJECT "object=$arg1:x64"
#define RESULT "value=$retval:s32"

/* `own` tells this program's calls from those of other applications, which are not judged. */
static const struct point {
	const char *name, *function; /* the call gives the function unless it is iw_cm's */
	const char *on_entry, *on_return;
	bool own;
} points[] = {
	{ "connect", NULL, OBJECT, RESULT, true },
	{ "accept", NULL, OBJECT, RESULT, true },
	{ "reject", NULL, OBJECT, RESULT, true },
	{ "create_listen", NULL, OBJECT, RESULT, true },
	{ "destroy_listen", NULL, OBJECT, RESULT, true },
	{ "destroy_qp", NULL, OBJECT, RESULT, false },
	{ "add_ref", NULL, OBJECT, NULL, true },
	{ "rem_ref", NULL, OBJECT, NULL, false },
	{ "get_qp", NULL, "value=$arg2:s32", NULL, true },
	{ "free_qp", NULL, OBJECT, NULL, false },
	{ "hold_id", "add_ref", OBJECT, NULL, false },
	{ "release_id", "rem_ref", OBJECT, NULL, false },
	{ "event", "cm_event_handler", OBJECT " event=+0($arg2):u32 value=+4($arg2):s32", NULL,
	  false },
	{ 0 },
};

static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
static struct trace_pipe records = { -1 };
static char own_mark[32]; /* empty until the probes are first started */

void probes_stop(void)
{
	if (!*own_mark)
		return;
	pthread_mutex_lock(&reporting);
	if (records.fd >= 0)
		close(records.fd);
	records.fd = -1;
	pthread_mutex_unlock(&reporting);
	if (unlinkat(tracefs_fd(), INSTANCE, AT_REMOVEDIR) && errno == ENOENT)
		return;
	for (const struct point *point = points; point->name; point++) {
		tracefs_put("kprobe_events", "-:rdmadrill/%s\n", point->name);
		tracefs_put("kprobe_events", "-:rdmadrill/%s_return\n", point->name);
	}
}

static int add_probe(const struct point *point, const char *function)
{
	bool in_module = point->function && !access("/sys/module/iw_cm/sections", F_OK);
	int err = tracefs_put("kprobe_events", "p:rdmadrill/%s %s%s %s%s\n", point->name,
			      in_module ? "iw_cm:" : "", function, point->on_entry,
			      point->own ? " by=$comm" : "");

	if (err || !point->on_return)
		return err;
	return tracefs_put("kprobe_events", "r1024:rdmadrill/%s_return %s %s\n", point->name,
			   function, point->on_return);
}

static int start(const struct line *line, struct answer *answer)
{
	/* A counter orders the records of all CPUs. */
	int err = mkdirat(tracefs_fd(), INSTANCE, 0700)
			  ? last_error()
			  : tracefs_put(INSTANCE "/trace_clock", "counter\n");

	for (const struct point *point = points; !err && point->name; point++) {
		const char *function =
			point->function ? point->function : line_value(line, point->name);

		err = function ? add_probe(point, function) : 0;
		if (err)
			answer_add(answer, " function=%.100s", function);
	}
	if (!err)
		err = tracefs_put(INSTANCE "/events/rdmadrill/enable", "1\n");
	if (err)
		return err;
	records.fd =
		openat(tracefs_fd(), INSTANCE "/trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return records.fd < 0 ? last_error() : 0;
}

/* In User-Mode Linux our own module sets the probes, and tells the harness of each hit. */
static int start_in_lockstep(const struct line *line, struct answer *answer)
{
	for (const struct point *point = points; point->name; point++) {
		const char *function =
			point->function ? point->function : line_value(line, point->name);
		int err = function ? tracefs_put(LOCKSTEP_PROBE, "%s %s%s %d %d", point->name,
						 point->function ? "iw_cm:" : "", function,
						 !!point->on_return, point->own)
				   : 0;

		if (err) {
			answer_add(answer, " function=%.100s", function);
			return err;
		}
	}
	return 0;
}

int probes_start(struct request *request)
{
	char program[17] = "";
	int err;

	if (!access(LOCKSTEP_PROBE, W_OK))
		return start_in_lockstep(request->arguments.line, &request->answer);
	if (faccessat(tracefs_fd(), "kprobe_events", W_OK, 0))
		return -EOPNOTSUPP;
	prctl(PR_GET_NAME, program);
	snprintf(own_mark, sizeof(own_mark), " by=\"%s\"", program);
	/* An agent that was killed has left its probes behind. */
	probes_stop();
	err = start(request->arguments.line, &request->answer);
	if (err)
		probes_stop();
	return err;
}

/* A record reads: TASK-THREAD [CPU] FLAGS COUNTER: POINT: (WHERE) PAIRS */
static void report(const char *record)
{
	const char *cpu = strstr(record, " ["), *where = strstr(record, ": ("), *thread = cpu;
	const char *pairs = where ? strchr(where, ')') : NULL, *name = where, *order;
	const char *by = pairs ? strstr(pairs, " by=") : NULL;

	if (!cpu || !pairs || where < cpu) {
		say("probe point=loss");
		return;
	}
	while (thread > record && *thread != '-')
		thread--;
	while (name > cpu && name[-1] != ' ')
		name--;
	for (order = name - 2; order > cpu && isdigit((unsigned char)order[-1]);)
		order--;
	if (where - name > 7 && !strncmp(where - 7, "_return", 7))
		name = where - 6;
	if (by && strcmp(by, own_mark) != 0) {
		name = "others_call";
		where = strchr(name, '\0');
	}
	say("probe point=%.*s order=%llu thread=%lu%.*s", (int)(where - name), name,
	    strtoull(order, NULL, 10), strtoul(thread + 1, NULL, 10),
	    (int)(by ? (size_t)(by - pairs) : strlen(pairs)) - 1, pairs + 1);
}

void probes_drain(void)
{
	pthread_mutex_lock(&reporting);
	tracefs_drain(&records, report);
	pthread_mutex_unlock(&reporting);
}
