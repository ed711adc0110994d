// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The kernel does not list its timer wheel, so this follows the timers' trace events. */
#include "timers.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "health.h"
#include "tracefs.h"

#define INSTANCE "instances/rdmadrill-timers"
#define MOST_TIMERS 8192
#define MOST_CPUS 64
#define FAR_AWAY 86400.0

struct timer {
	unsigned long long address; /* 0 for a free place */
	double expires;		    /* in seconds of CLOCK_MONOTONIC */
	long sleeper;		    /* the thread whose own timeout it is, or 0 */
	bool counts, never_counts;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct trace_pipe records = { -1 };
static struct timer timers[MOST_TIMERS];
static size_t timer_count;
static struct timer *latest[MOST_CPUS], *owner_of_stack;
static bool has_changed, has_lost_track;

int timers_start(struct request *request)
{
	static const char *const settings[][2] = {
		{ INSTANCE "/trace_clock", "mono" },
		{ INSTANCE "/options/hash-ptr", "0" },
		{ INSTANCE "/options/sym-offset", "1" },
		{ INSTANCE "/events/timer/timer_cancel/enable", "1" },
		{ INSTANCE "/events/timer/timer_start/enable", "1" },
		{ INSTANCE "/events/timer/timer_start/trigger", "stacktrace" },
	};
	int err = mkdirat(tracefs_fd(), INSTANCE, 0700) ? -EOPNOTSUPP : 0;

	for (size_t i = 0; i < sizeof(settings) / sizeof(settings[0]) && !err; i++)
		err = tracefs_put(settings[i][0], "%s\n", settings[i][1]);
	if (err)
		return err;
	records.fd =
		openat(tracefs_fd(), INSTANCE "/trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return records.fd < 0 ? last_error() : 0;
}

/* @read is clock_gettime or clock_getres. */
static double seconds_of(int (*read)(clockid_t, struct timespec *), clockid_t clock)
{
	struct timespec time = { 0 };

	read(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Ends the timer at @address, and returns a free place. Null if there is none. */
static struct timer *end_timer(unsigned long long address)
{
	struct timer *spare = NULL;

	for (struct timer *timer = timers; timer < timers + timer_count; timer++) {
		if (timer->address == address) {
			has_changed |= timer->counts;
			*timer = (struct timer){ 0 };
		}
		if (!timer->address)
			spare = timer;
	}
	return spare || timer_count == MOST_TIMERS ? spare : &timers[timer_count++];
}

/* The number that ends just before @end. */
static const char *number_before(const char *line, const char *end)
{
	while (end > line && end[-1] == ' ')
		end--;
	while (end > line && strchr("0123456789.", end[-1]))
		end--;
	return end;
}

/* TASK-THREAD [CPU] FLAGS TIME: timer_start: timer=ADDRESS function=NAME ... [timeout=JIFFIES] */
static void start_timer(struct timer *timer, const char *line, const char *cpu, const char *event)
{
	const char *timeout = strstr(event, "[timeout=");

	has_lost_track |= !timeout;
	timer->expires = strtod(number_before(line, event), NULL) +
			 (timeout ? strtod(timeout + strlen("[timeout="), NULL) : 0) *
				 seconds_of(clock_getres, CLOCK_MONOTONIC_COARSE);
	if (strstr(event, "function=process_timeout"))
		timer->sleeper = strtol(number_before(line, cpu), NULL, 10);
	/* TCP sets a socket's timers by itself. A neighbour's timer only makes it stale. */
	timer->counts = strstr(event, "function=tcp_write_timer") ||
			strstr(event, "function=tcp_keepalive_timer");
	timer->never_counts = strstr(event, "function=neigh_timer_handler");
	has_changed |= timer->counts;
}

/* The stack that has started a timer follows in a record of its own, one frame to a line. */
static void take_line(const char *line)
{
	const char *cpu = strstr(line, " ["), *address = strstr(line, " timer="), *start;
	struct timer **last, *place;

	if (!strncmp(line, " => ", strlen(" => "))) {
		if (owner_of_stack && !owner_of_stack->never_counts &&
		    health_is_driver_code(line + strlen(" => ")))
			owner_of_stack->counts = has_changed = true;
		return;
	}
	has_lost_track |= !cpu || strstr(line, "[LOST ");
	if (!cpu)
		return;
	last = &latest[strtoul(cpu + strlen(" ["), NULL, 10) % MOST_CPUS];
	owner_of_stack = *last;
	if (!address)
		return;
	address += strlen(" timer=");
	place = end_timer(strtoull(address, NULL, 16));
	start = strstr(line, ": timer_start: ");
	*last = start ? place : NULL;
	has_lost_track |= start && !place;
	if (*last) {
		place->address = strtoull(address, NULL, 16);
		start_timer(place, line, cpu, start);
	}
}

void timers_describe(long thread, struct answer *answer)
{
	double own = FAR_AWAY, other = FAR_AWAY, now;

	pthread_mutex_lock(&lock);
	tracefs_drain(&records, take_line);
	now = seconds_of(clock_gettime, CLOCK_MONOTONIC);
	for (const struct timer *timer = timers; timer < timers + timer_count; timer++) {
		double *soonest = timer->sleeper == thread ? &own : &other;

		if (timer->address && timer->counts && timer->expires - now < *soonest)
			*soonest = timer->expires > now ? timer->expires - now : 0;
	}
	if (records.fd >= 0 && !has_lost_track)
		answer_add(answer, " timeout=%.0f timer=%.0f", 1000 * own,
			   has_changed ? 0 : 1000 * other);
	has_changed = false;
	pthread_mutex_unlock(&lock);
}
