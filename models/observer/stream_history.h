/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * What has happened to an MPA connection, and what that comes to.
 * Between the library's own files.
 */

#include "observer/icmp.h"
#include "observer/observer.h"

/* Why the rest of a direction was not judged. */
enum stream_gap {
	GAP_NONE,
	GAP_HOLE,
	GAP_SNAP_LENGTH,
	GAP_NO_STARTUP,
	GAP_FRAMING,
};

/* A zeroed struct is an empty one. */
struct stream_history {
	struct stream_side {
		uint32_t sent; /* BIT() of each type, also of FIN and RST */
		enum stream_gap gap;
		uint64_t gap_frame;
		nsec_t closed; /* by its first FIN or RST */
		bool closed_by_reset;
	} sides[2];
	nsec_t request, reply, terminate;
	int first_to_close, terminator;
	uint16_t cause;
	bool rejected;
	char *private_data; /* of a rejecting Reply */
	struct icmp_error icmp;
};

void stream_history_add(struct stream_history *history, int side, const struct wire_msg *msg,
			nsec_t time);
void stream_history_add_close(struct stream_history *history, int side, bool reset, nsec_t time);

/* Only a side's first gap counts. */
void stream_history_add_gap(struct stream_history *history, int side, enum stream_gap gap,
			    uint64_t frame);

/* Completes @observed, whose two ends have so far stood in the order of their sides. */
void stream_history_conclude(const struct stream_history *history, struct observed *observed);
void stream_history_free(struct stream_history *history);
