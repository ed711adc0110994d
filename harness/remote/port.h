/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The tester's end of a cable: Ethernet frames in and out, whatever really carries them. */

#include <poll.h>

#include "remote/target_file.h"

struct port {
	void (*send)(struct port *port, const uint8_t *frame, size_t len);
	/* What to wait on, and until when at the latest. */
	struct pollfd (*watch)(struct port *port, nsec_t *deadline);
	/*
	 * Hands over the frames that have come, without waiting. Returns 0, -EHOSTDOWN if the far
	 * end has hung up, or another negative errno.
	 */
	int (*serve)(struct port *port, const struct link_listener *listener);
	void (*close)(struct port *port);
	net_steer *steer; /* may be null */
	bool relayed;	  /* so an answer to ARP says nothing about the device */
};
