/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* How the harness reaches a device: its Ethernet frames, its agent's lines and its console. */

#include "net/host.h"

struct link_listener {
	void (*on_frame)(void *owner, const uint8_t *frame, size_t len);
	void (*on_agent)(void *owner, const char *chars, size_t len);
	void (*on_console)(void *owner, const char *chars, size_t len);
	void *owner;
};

struct coverage_tap;
struct link;
struct tester_conn;

/* A link that plays a tape has these. What the tape says was sent counts, not what is sent now. */
struct link_replay {
	/* Replaces a scenario's message by the recorded one. The @named fields must be the same. */
	void (*recall_message)(struct link *link, const struct tester_conn *conn,
			       struct wire_msg *msg, const bool named[WIRE_FIELD_COUNT],
			       size_t limit);
	/* The tape must have this call next, with the same values. It may have more keys. */
	void (*check_call)(struct link *link, const char *line);
};

struct link {
	nsec_t (*now)(struct link *link);
	void (*send_frame)(struct link *link, const uint8_t *frame, size_t len);
	void (*tell_agent)(struct link *link, const char *line);

	/*
	 * Hands what has arrived to the listener, waiting until @deadline if nothing has. Returns
	 * 0, -EINTR if the user has asked to stop, -ESHUTDOWN if the device has reset or powered
	 * off, -EHOSTDOWN if it has fallen silent, or another negative errno if the link itself has
	 * failed.
	 */
	int (*wait)(struct link *link, nsec_t deadline, const struct link_listener *listener);

	/*
	 * For a silent device. Returns 0 if the link is sound, so that the silence is the device's,
	 * and then provokes a trace on the console. Null if a device cannot fall silent.
	 */
	int (*request_backtrace)(struct link *link);
	void (*close)(struct link *link);

	/* These may be null. */
	net_steer *steer;
	/*
	 * After a scenario, on a device that is not thrown away: hands new log lines to the
	 * listener, and returns -EHOSTDOWN if the device no longer answers, or else as wait() does.
	 */
	int (*check_up)(struct link *link, const struct link_listener *listener);
	struct coverage_tap *coverage;

	const struct link_replay *replay;
	bool device_failed; /* set before closing, so that the link can have the device reset */
	nsec_t epoch;	    /* for a link that is not in the present; see link_epoch() */
};

/* The time of day at which the link's clock shows 0. */
nsec_t link_epoch(struct link *link);
