/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The list of connections, how long each is kept, and their way to the monitor.
 * Between the library's own files.
 */

#include "observer/observer.h"

/* Allocates @size zeroed bytes that start with a struct flow, and lists it as the newest. */
void *observer_add_flow(struct observer *observer, size_t size);

/* Among thousands, a flow has left the cache by its next frame. This asks for all of it at once. */
void observer_prefetch_flow(const struct flow *flow, size_t size);
void observer_end_flow(struct observer *observer, struct flow *flow);

/* Each flow is reported and then freed. Old ones are those beyond the limits in observer.h. */
void observer_expire_old_flows(struct observer *observer);
void observer_expire_all_flows(struct observer *observer);

/* Passes a message to on_message. observer_check() also counts it and gives it to the monitor. */
void observer_announce(struct observer *observer, struct flow *flow, int side,
		       const struct wire_msg *msg, uint64_t frame);
void observer_check(struct observer *observer, struct flow *flow, int side,
		    const struct wire_msg *msg, uint64_t frame);

/* Passes a violation to on_violation, unless the flow has broken that rule before. */
void observer_report(struct observer *observer, struct flow *flow, enum rule_id rule,
		     uint64_t frame, const char *detail);
bool observer_has_reported(const struct flow *flow, enum rule_id rule);

/* Sets the words that say why the connection ended, cut to fit. */
void observer_set_ending(struct observed *observed, const char *ending);

/* Until this is called, side 0 stands as the initiator. */
void observer_set_initiator(struct observed *observed, int side);

/* Adds to the diagnosis the side's role, or else its address. */
void observer_name_side(const struct observed *observed, int side);

/* A new string, or null if the private data is all zeros. */
char *observer_print_private(const struct wire_msg *msg);

/* Ends the diagnosis, and passes the flow to on_connection. */
void observer_deliver(struct observer *observer, struct flow *flow);
