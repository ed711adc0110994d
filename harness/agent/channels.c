// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "channels.h"

#include <fcntl.h>
#include <unistd.h>

#include "poller.h"
#include "request.h"

struct rdma_event_channel *channels[CHANNEL_NONE + 1];
bool channels_use_second;

static int watch(enum call_channel channel)
{
	if (fcntl(channels[channel]->fd, F_SETFL, O_NONBLOCK))
		return last_error();
	return channel == CHANNEL_UNREAD ? 0
					 : poller_add(channels[channel]->fd, POLLER_EVENT_CHANNELS);
}

int channels_open(void)
{
	int err = 0;

	for (enum call_channel each = 0; each < CHANNEL_NONE && !err; each++) {
		channels[each] = rdma_create_event_channel();
		err = channels[each] ? watch(each) : last_error();
	}
	return err;
}

int channels_renew(int old_fds[CHANNEL_NONE])
{
	struct rdma_event_channel *fresh[CHANNEL_NONE];
	int err = 0;

	for (enum call_channel each = 0; each < CHANNEL_NONE; each++) {
		fresh[each] = err ? NULL : rdma_create_event_channel();
		err = err || fresh[each] ? err : last_error();
	}
	for (enum call_channel each = 0; each < CHANNEL_NONE && fresh[each]; each++) {
		int fd = channels[each]->fd;

		if (!err) {
			old_fds[each] = fcntl(fd, F_DUPFD_CLOEXEC, 0);
			poller_remove(fd);
			dup3(fresh[each]->fd, fd, O_CLOEXEC);
			/* There is no way back, and only one allocation is made to fail. */
			if (watch(each))
				watch(each);
		}
		rdma_destroy_event_channel(fresh[each]);
	}
	return err;
}
