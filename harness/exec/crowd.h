/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Many connections at once. The reference rdma_cm plays their far ends, the device's application
 * answers by a policy, and only the outcomes are counted.
 */

#include "agent/line.h"
#include "rdmacm/rdmacm.h"

struct session;

enum crowd_policy {
	CROWD_ACCEPTS,
	CROWD_REJECTS,
	CROWD_HOLDS
};

struct crowd_counts {
	size_t requests, established, rejected, failed, disconnected;
};

struct crowd {
	struct rdmacm cm;
	bool started, without_qp;
	enum crowd_policy policy;
	struct crowd_member *members; /* the device's ids */
	size_t member_count;
	struct crowd_counts device, peer;
	size_t repeats;
};

void crowd_init(struct session *session, uint64_t seed);

/* @count clients connect to the device. */
void crowd_connect(struct session *session, const struct ip_endpoint *listener, size_t count);

/* The device connects @count times to a listener at @addr. */
void crowd_listen(struct session *session, const struct ip_addr *addr, size_t count);
void crowd_disconnect(struct session *session);

/* Also answers the requests that were held. */
void crowd_set_policy(struct session *session, enum crowd_policy policy);

/* Returns false if the event is not about one of the crowd's connections. */
bool crowd_take_event(struct session *session, const struct line *event);
void crowd_tally(const struct session *session, struct line *tally);

nsec_t crowd_deadline(const struct session *session);
void crowd_tick(struct session *session);
void crowd_free(struct session *session);
