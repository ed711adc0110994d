// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"

static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
static int kmsg = -1;

void kernel_log_drain(void)
{
	char record[8192], *text;
	ssize_t len;

	pthread_mutex_lock(&reporting);
	/* EPIPE says that records were overwritten before we read them. */
	while ((len = read(kmsg, record, sizeof(record) - 1)) > 0 || (len < 0 && errno == EPIPE)) {
		record[len > 0 ? len : 0] = '\0';
		text = strchr(record, ';');
		if (text)
			say("log level=%ld text=%.*s", strtol(record, NULL, 10) & 7,
			    (int)strcspn(text + 1, "\n"), text + 1);
	}
	pthread_mutex_unlock(&reporting);
}

static void *run(void *unused)
{
	struct pollfd readable = { .fd = kmsg, .events = POLLIN };

	while (poll(&readable, 1, -1) >= 0 || errno == EINTR)
		kernel_log_drain();
	return NULL;
}

void kernel_log_start(void)
{
	pthread_t thread;

	kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	if (kmsg >= 0 && lseek(kmsg, 0, SEEK_END) >= 0)
		pthread_create(&thread, NULL, run, NULL);
}
