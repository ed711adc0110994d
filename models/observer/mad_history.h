/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * What has happened to an InfiniBand connection or SIDR exchange, and what that comes to.
 * Between the library's own files.
 */

#include "observer/icmp.h"
#include "observer/observer.h"

/* A message that is repeated until it is answered. Copies that the capture made do not count. */
struct mad_sends {
	nsec_t first, last;
	unsigned int count;
	int side;
};

/* A zeroed struct is an empty one. */
struct mad_history {
	uint32_t sent[2]; /* by side: BIT() of each type */
	bool has_roles;
	int initiator; /* its side */
	struct mad_sends req, rep, dreq;
	unsigned int sends_allowed;
	nsec_t req_interval, rep_interval; /* between retries, as the REQ announces them */
	bool has_data, has_drep;
	nsec_t established, drep;
	/* The first REJ or SIDR_REP. */
	struct {
		nsec_t time;
		int side;
		unsigned int code, about;
		char *private_data;
	} verdict;
	struct icmp_error icmp;
};

void mad_history_add(struct mad_history *history, int side, const struct wire_msg *mad,
		     nsec_t time);

/* The initiator has sent something to the QP that the REP names. */
void mad_history_add_data(struct mad_history *history, nsec_t time);

/* Completes @observed, whose two ends have so far stood in the order of their sides. */
void mad_history_conclude(const struct mad_history *history, struct observed *observed);
void mad_history_free(struct mad_history *history);
