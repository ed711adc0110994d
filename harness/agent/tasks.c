// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tasks.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "address.h"
#include "health.h"
#include "host.h"
#include "timers.h"

#define MOST_BUSY_SECONDS 2
#define MOST_BUSY_LOOKS 20
#define TASKS "/proc/self/task/"

/* The fourth word of loadavg is "RUNNABLE/ALL", and the reader is one of them. */
static bool others_can_run(int loadavg)
{
	char words[128] = "";

	return pread(loadavg, words, sizeof(words) - 1, 0) > 0 && !strstr(words, " 1/");
}

/*
 * A datagram gives the answer, since only that is sure to arrive behind the device's frames. Once
 * the network has been changed, it may not arrive at all.
 */
void tasks_say_when_idle(struct arguments *arguments)
{
	static int loadavg = -1, udp = -1;
	time_t limit = time(NULL) + MOST_BUSY_SECONDS;
	struct sockaddr_storage tester;

	if (udp < 0) {
		loadavg = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
		udp = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	}
	while (others_can_run(loadavg) && time(NULL) < limit)
		sched_yield();
	if (host_has_changed || address_parse(arguments, &tester) ||
	    sendto(udp, "", 0, 0, (struct sockaddr *)&tester, sizeof(tester)) < 0)
		say("idle");
}

static bool becomes_idle(void)
{
	int loadavg = open("/proc/loadavg", O_RDONLY | O_CLOEXEC), looks = 0;

	while (looks < MOST_BUSY_LOOKS && others_can_run(loadavg)) {
		usleep(1000);
		looks++;
	}
	close(loadavg);
	return loadavg >= 0 && looks < MOST_BUSY_LOOKS;
}

static FILE *open_of_thread(long thread, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), TASKS "%ld/%s", thread, name);
	return fopen(path, "re");
}

/* A line is "[<0>] cm_destroy_id+0x1d5/0x590 [ib_cm]". Returns whether a driver is among them. */
static bool read_stack(long thread, struct answer *frames)
{
	FILE *file = open_of_thread(thread, "stack");
	bool in_driver = false;
	char line[256];

	*frames = (struct answer){ .len = 0 };
	while (file && fgets(line, sizeof(line), file)) {
		const char *frame = line + strcspn(line, " ");

		in_driver |= (strstr(frame, " [") && !strstr(frame, " [virtio") &&
			      !strstr(frame, " [rdmadrill_")) ||
			     (*frame && health_is_driver_code(frame + 1));
		answer_add(frames, "%.*s", (int)strcspn(frame, "\n"), frame);
	}
	if (file)
		fclose(file);
	return in_driver;
}

/* How often the thread has gone to sleep. */
static long count_switches(long thread)
{
	static const char key[] = "voluntary_ctxt_switches:";
	FILE *file = open_of_thread(thread, "status");
	long switches = 0;
	char line[256];

	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			switches = strtol(line + strlen(key), NULL, 10);
	if (file)
		fclose(file);
	return switches;
}

/* Of several threads, the oldest is taken, since the others may only be waiting for it. */
int tasks_list_blocked(struct request *request)
{
	struct answer frames;
	long oldest = 0;
	glob_t paths;

	if (glob(TASKS "*/stack", 0, NULL, &paths))
		return -EOPNOTSUPP;
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		long thread = strtol(paths.gl_pathv[i] + strlen(TASKS), NULL, 10);

		if ((!oldest || thread < oldest) && read_stack(thread, &frames))
			oldest = thread;
	}
	globfree(&paths);
	if (!oldest)
		return 0;
	/* In this order, so that whatever has run meanwhile shows in a later key. */
	answer_add(&request->answer, " thread=%ld idle=%d", oldest, becomes_idle());
	timers_describe(oldest, &request->answer);
	answer_add(&request->answer, " switches=%ld", count_switches(oldest));
	if (read_stack(oldest, &frames))
		answer_add(&request->answer, " text=%s", frames.chars);
	return 0;
}
