// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "poller.h"

#include <poll.h>
#include <sys/epoll.h>

#include "request.h"

pthread_mutex_t poller_lock = PTHREAD_MUTEX_INITIALIZER;
static int epoll;

int poller_open(void)
{
	epoll = epoll_create1(EPOLL_CLOEXEC);
	return result_of(epoll < 0);
}

int poller_add(int fd, int64_t source)
{
	/* Edges only: an id that is being destroyed leaves its last completion unread. */
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET, .data.u64 = source };

	return result_of(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &wanted));
}

void poller_remove(int fd)
{
	epoll_ctl(epoll, EPOLL_CTL_DEL, fd, NULL);
}

int poller_wait(void)
{
	return result_of(poll(&(struct pollfd){ .fd = epoll, .events = POLLIN }, 1, -1) < 0 &&
			 errno != EINTR);
}

bool poller_next(int64_t *source)
{
	struct epoll_event ready;

	if (epoll_wait(epoll, &ready, 1, 0) != 1)
		return false;
	*source = (int64_t)ready.data.u64;
	return true;
}
