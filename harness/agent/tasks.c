// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tasks.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "address.h"

#define MOST_BUSY_SECONDS 2

/* The fourth word of loadavg is "RUNNABLE/ALL", and the reader is one of them. */
static bool others_can_run(int loadavg)
{
	char words[128] = "";

	return pread(loadavg, words, sizeof(words) - 1, 0) > 0 && !strstr(words, " 1/");
}

/* A datagram gives the answer, since only that is sure to arrive behind the device's frames. */
void tasks_say_when_idle(struct arguments *arguments)
{
	static int loadavg = -1, udp = -1;
	time_t limit = time(NULL) + MOST_BUSY_SECONDS;
	struct sockaddr_storage tester;

	if (udp < 0 && !address_parse(arguments, &tester)) {
		loadavg = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
		udp = socket(tester.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
		if (connect(udp, (struct sockaddr *)&tester, sizeof(tester)))
			return;
	}
	while (others_can_run(loadavg) && time(NULL) < limit)
		sched_yield();
	send(udp, "", 0, 0);
}

/* A line is "[<0>] cm_destroy_id+0x1d5/0x590 [ib_cm]". */
static void add_module_frames(struct answer *frames, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		const char *frame = line + strcspn(line, " ");

		if (strstr(frame, " [") && !strstr(frame, " [virtio"))
			answer_add(frames, "%.*s", (int)strcspn(frame, "\n"), frame);
	}
	if (file)
		fclose(file);
}

int tasks_list_blocked(struct request *request)
{
	struct answer frames = { .len = 0 };
	glob_t paths;

	if (glob("/proc/self/task/*/stack", 0, NULL, &paths))
		return -EOPNOTSUPP;
	for (size_t i = 0; i < paths.gl_pathc && !frames.len; i++)
		add_module_frames(&frames, paths.gl_pathv[i]);
	globfree(&paths);
	answer_add(&request->answer, " text=%s", frames.chars);
	return 0;
}
