// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A few threads are kept, since starting one costs a guest more than most calls do. */
#include "threads.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>

#define KEPT_THREADS 8
#define STACK_SIZE ((size_t)256 * 1024)

struct thread {
	void (*function)(void *argument);
	void *argument;
	bool is_kept, is_busy;
	sem_t work;
};

static struct thread *kept[KEPT_THREADS];

static void *run(void *argument)
{
	struct thread *thread = argument;

	for (thread->function(thread->argument); thread->is_kept;
	     thread->function(thread->argument)) {
		__atomic_store_n(&thread->is_busy, false, __ATOMIC_RELEASE);
		while (sem_wait(&thread->work))
			;
	}
	free(thread);
	return NULL;
}

static int start(struct thread *thread)
{
	pthread_attr_t attributes;
	pthread_t id;
	int err;

	sem_init(&thread->work, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = -pthread_create(&id, &attributes, run, thread);
	pthread_attr_destroy(&attributes);
	return err;
}

/* The first that is free is taken, so that an earlier call tends to have an older thread. */
int threads_run(void (*function)(void *argument), void *argument)
{
	struct thread *thread;
	size_t i = 0;
	int err;

	while (i < KEPT_THREADS && kept[i] && __atomic_load_n(&kept[i]->is_busy, __ATOMIC_ACQUIRE))
		i++;
	thread = i < KEPT_THREADS && kept[i] ? kept[i] : calloc(1, sizeof(*thread));
	if (!thread)
		return -ENOMEM;
	thread->function = function;
	thread->argument = argument;
	thread->is_busy = true;
	if (thread->is_kept)
		return sem_post(&thread->work) ? -errno : 0;
	thread->is_kept = i < KEPT_THREADS;
	err = start(thread);
	if (err)
		free(thread);
	else if (i < KEPT_THREADS)
		kept[i] = thread;
	return err;
}
