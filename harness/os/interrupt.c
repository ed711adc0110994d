// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "os/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "os/clock.h"

static atomic_int caught;
static int wakeup = -1;

static void on_signal(int number)
{
	int saved = errno;

	caught = number;
	eventfd_write(wakeup, 1);
	errno = saved;
}

void interrupt_catch(void)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART }, before;

	wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	for (unsigned int i = 0; i < sizeof(stops) / sizeof(stops[0]); i++)
		/* nohup asks for SIGHUP to be ignored. */
		if (!sigaction(stops[i], NULL, &before) &&
		    (stops[i] != SIGHUP || before.sa_handler != SIG_IGN))
			sigaction(stops[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal(void)
{
	return caught;
}

int interrupt_fd(void)
{
	return wakeup;
}

int interrupt_poll(struct pollfd *fds, size_t count, nsec_t deadline)
{
	fds[count] = (struct pollfd){ wakeup, POLLIN, 0 };
	if (poll(fds, count + 1, clock_milliseconds_until(deadline)) < 0 && errno != EINTR)
		return -errno;
	return caught ? -EINTR : 0;
}

void interrupt_pass_on(void)
{
	if (!caught)
		return;
	signal(caught, SIG_DFL);
	raise(caught);
}
