/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The monitor: the rules that hold for every message of a connection, whoever sent it and why.
 * It keeps a few hundred bytes for a connection, however long that lasts.
 */

#include "rules/rules.h"
#include "wire/mpa.h"

#define MONITOR_VALUES 3
#define MONITOR_MEMORIES 8

/* The different values that a field has had. Beyond MONITOR_VALUES, any value is taken as one. */
struct monitor_memory {
	uint64_t values[MONITOR_VALUES];
	size_t count;
};

/* The MADs that may have reached a side: BIT() of each type, and of those that came again. */
struct monitor_inputs {
	uint32_t once, again;
};

/* The states that one communication id of a side may be in, BIT() of each. */
struct monitor_endpoint {
	uint32_t id, states;
};

struct monitor_side {
	uint32_t sent; /* BIT() of each type */
	union {
		struct {
			struct monitor_memory memories[MONITOR_MEMORIES];
			/* Of the last REQ, REP and DREQ. */
			struct {
				uint32_t local_id, digest;
			} requests[3];
			struct monitor_endpoint endpoints[MONITOR_VALUES];
			bool refused_rep, asked_for_xrc;
		};
		struct {
			/*
			 * The first start-up frame, if valid, up to the end of any enhanced word.
			 */
			uint8_t startup[MPA_HEADER_SIZE + MPA_ENHANCED_SIZE];
			uint32_t used_queues; /* BIT() of each */
		};
	};
};

/* A zeroed struct is a new connection of which every message is seen, in order. */
struct monitor {
	struct monitor_side sides[2];
	/* Messages may be missing or out of order, and nobody's intent is known. */
	bool from_capture;
	/* The history is unreliable, so each MAD is checked alone and FPDUs are not checked. */
	bool tangled;
	/* The application writes all private data, so an IP CM header in it is not checked. */
	bool raw_private;
	/* All that the judged side has been sent. Without it, its states are not followed. */
	const struct monitor_inputs *inputs;
};

/* Records that @msg has been sent to the side that is being checked. */
void monitor_count_input(struct monitor_inputs *inputs, const struct wire_msg *msg);

/* Checks a message that @side has sent, unless @sink is null, and then records it. */
void monitor_see(struct monitor *monitor, int side, const struct wire_msg *msg,
		 const struct rule_sink *sink);
