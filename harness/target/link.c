// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/link.h"

#include "os/clock.h"

nsec_t link_epoch(struct link *link)
{
	return link->epoch ? link->epoch : clock_read(CLOCK_REALTIME) - link->now(link);
}
