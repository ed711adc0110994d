/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A device under test: what it supports, and how to get a link to it in a known state. */

#include "os/error.h"
#include "syntax/json.h"
#include "target/link.h"

enum capability {
	CAPABILITY_IPV6,
	CAPABILITY_RESOURCES, /* its agent counts ids and QPs */
	CAPABILITY_DATA,      /* Sends can be exchanged with it */
	CAPABILITY_TIMERS,    /* its timers run in real time */
	CAPABILITY_FRAMING,   /* its link lets the tester choose what surrounds a MAD */
	CAPABILITY_RDMACM,    /* the two interfaces that its agent may drive */
	CAPABILITY_LIBIBCM,
	CAPABILITY_VLAN,    /* both ends have an address on a VLAN as well */
	CAPABILITY_REMOVAL, /* its agent can unplug it */
	CAPABILITY_HOST,    /* its agent may change the machine's network */
	CAPABILITY_SEGMENT, /* the tester may use other addresses, and the machine is a throwaway */
	CAPABILITY_COUNT,
};

#define CAPABILITY_APIS (BIT(CAPABILITY_RDMACM) | BIT(CAPABILITY_LIBIBCM))

/* What a device declares that it cannot exceed; 0 where it declares nothing. */
struct limits {
	int64_t ird, ord, private_len, connections;
};

/* The application on a device that has no agent. */
struct service {
	int64_t port;				    /* on which it listens, or 0 */
	bool connects;				    /* a command makes it connect */
	int64_t connect_port;			    /* the only one that it connects to, or 0 */
	struct text request_private, reply_private; /* what it demands of the tester */
};

struct symbols;
struct tester;

struct target {
	const char *name;
	enum wire_protocol protocol;
	uint32_t capabilities; /* BIT() of each */
	bool virtual_time;
	bool lockstep;	     /* a real kernel that runs only while it is waited for */
	bool scans;	     /* after "quit", its init answers "scan" by running kmemleak */
	bool checks_memory;  /* its agent answers "health" */
	bool counts_drops;   /* and is to be asked for "drops" */
	bool idles;	     /* and "idle" */
	bool shared_network; /* so there may be bystanders, and leftovers of earlier scenarios */
	bool without_agent, has_log;
	bool taped_by_0_1_0;  /* so the runner must do what that release did */
	int64_t time_percent; /* scales how long the device is waited for */
	struct net_identity tester, device;
	struct limits limits;
	struct service service;
	const char *trace_call;	  /* for each new agent, or null */
	struct tester_past *past; /* null if each link is to a fresh device */
	const json_t *identity;	  /* that its agent must describe, or null; see identity.h */
	struct symbols *symbols;  /* of its kernel and modules, or null */

	/* May be called from several threads at once. */
	int (*open)(const struct target *target, struct link **link, struct error *error);
	void *backend;
};

static inline bool target_is_model(const struct target *target)
{
	return target->virtual_time && !target->lockstep;
}

const char *capability_name(enum capability capability);

/* The caller then sets the tester's host.transmit, host.link and sink. */
void target_init_tester(const struct target *target, struct tester *tester, uint64_t seed);

/* A target on a segment that holds only the tester and the device. The caller sets `open`. */
struct target target_on_own_segment(const char *name, enum wire_protocol protocol);
