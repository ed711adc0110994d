// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "privilege.h"

#include <linux/capability.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "request.h"

struct job {
	int (*function)(void *argument);
	void *argument;
	int result;
};

static void *run(void *argument)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct none[2] = { { 0 } };
	struct job *job = argument;

	job->result =
		syscall(SYS_capset, &header, none) ? -EOPNOTSUPP : job->function(job->argument);
	return NULL;
}

int privilege_run_without(int (*function)(void *argument), void *argument)
{
	struct job job = { function, argument };
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, &job))
		return -EOPNOTSUPP;
	pthread_join(thread, NULL);
	return job.result;
}
