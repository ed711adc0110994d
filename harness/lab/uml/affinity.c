// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/uml/affinity.h"

#include <pthread.h>
#include <sched.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int threads_on[CPU_SETSIZE];

static _Thread_local cpu_set_t allowed;
static _Thread_local int depth, own_cpu;

/* Of equals, the one that we are on, since the host's scheduler knows of other programs too. */
static int choose_cpu(void)
{
	int best = sched_getcpu();

	if (best < 0 || best >= CPU_SETSIZE)
		best = 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && threads_on[cpu] < threads_on[best])
			best = cpu;
	return best;
}

int affinity_pin(void)
{
	cpu_set_t one;

	if (depth++)
		return own_cpu;
	sched_getaffinity(0, sizeof(allowed), &allowed);
	pthread_mutex_lock(&lock);
	own_cpu = choose_cpu();
	threads_on[own_cpu]++;
	pthread_mutex_unlock(&lock);
	CPU_ZERO(&one);
	CPU_SET(own_cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
	return own_cpu;
}

void affinity_unpin(void)
{
	if (--depth)
		return;
	pthread_mutex_lock(&lock);
	threads_on[own_cpu]--;
	pthread_mutex_unlock(&lock);
	sched_setaffinity(0, sizeof(allowed), &allowed);
}
