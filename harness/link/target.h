/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A device under test: what it supports, and how to get a link to it in a known state. */

#include "link/link.h"

enum capability {
	CAPABILITY_IPV6,
	CAPABILITY_RESOURCES, /* its agent counts ids and QPs */
	CAPABILITY_DATA,      /* Sends can be exchanged with it */
	CAPABILITY_COUNT,
};

struct target {
	const char *name;
	enum wire_protocol protocol;
	uint32_t capabilities; /* BIT() of each */
	bool virtual_time;
	bool checks_memory; /* its agent answers "health" */
	struct net_identity tester, device;

	/* May be called from several threads at once. Returns NULL, with the reason in @why. */
	struct link *(*open)(const struct target *target, struct text *why);
	void *backend;
};

const char *capability_name(enum capability capability);

/* A target on a segment that holds only the tester and the device. The caller sets `open`. */
struct target target_on_own_segment(const char *name, enum wire_protocol protocol);

/* The reference implementation, in process and in virtual time. */
struct target target_model(enum wire_protocol protocol);
