/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The reference implementation as a client or a server of its own, checked by the monitor. */

#include "capture/recorder.h"
#include "rdmacm/rdmacm.h"
#include "remote/port.h"

#define PEER_MAX_CONNECTIONS 4000

struct peer_options {
	bool listens, rejects, datagram, ipv6;
	uint16_t port;
	unsigned int count; /* of attempts, after which it ends; a server may have 0 for no end */
	nsec_t hold;	    /* before it disconnects; NEVER leaves that to the other end */
	nsec_t time_limit;  /* for all of it */
	const char *private_data;
	struct mpa_settings mpa;
};

struct peer_outcome {
	size_t succeeded, failed, violations;
	bool finished; /* all attempts have ended */
};

/* Prints what happens. @recorder may be null. */
int peer_run(const struct peer_options *options, const struct target *target, struct port *port,
	     struct recorder *recorder, struct peer_outcome *outcome, struct error *error);
