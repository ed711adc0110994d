// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define OWN_NAMESPACE "/proc/thread-self/ns/net"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int home = -1, empty = -1;

int namespace_enter(void)
{
	int failed;

	pthread_mutex_lock(&lock);
	if (home < 0)
		home = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	failed = home < 0 || (empty < 0 ? unshare(CLONE_NEWNET) : setns(empty, CLONE_NEWNET));
	if (!failed && empty < 0)
		empty = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	pthread_mutex_unlock(&lock);
	return failed ? -EOPNOTSUPP : 0;
}

int namespace_leave(void)
{
	return setns(home, CLONE_NEWNET) ? -EOPNOTSUPP : 0;
}

void namespace_release(void)
{
	pthread_mutex_lock(&lock);
	if (empty >= 0)
		close(empty);
	empty = -1;
	pthread_mutex_unlock(&lock);
}
