/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A device outside the lab. It has no snapshot, so it is locked, looked after and reset instead. */

#include "os/channel.h"
#include "remote/port.h"
#include "remote/shell.h"
#include "target/agent_client.h"
#include "tester/tester.h"

#define REMOTE_COMMAND_LIMIT (300 * SEC)

/* How much of the device answers on the wire. */
enum reach {
	REACH_NOTHING,
	REACH_ADDRESS,
	REACH_PROBE,
};

struct remote {
	struct target_file file; /* whose target is the one to run */
	const char *own_agent;	 /* this program's, for a veth link */
	int lock;
	bool is_set_up, needs_reset;
	bool lost; /* so no further scenario can run */
	struct port *port;
	enum reach reach; /* when the device was sound */
	struct line description;
	struct text last_log_line;
	struct tester_past past;
};

enum remote_extent {
	REMOTE_LINK_UNLOCKED,
	REMOTE_LINK,
	REMOTE_DEVICE,
};

/* One thing that must be so. If it is not, @why gets the cause and its cure. */
struct remote_stage {
	const char *name;
	bool (*run)(struct remote *remote, struct text *why);
	enum remote_extent extent; /* the least for which it is run */
};

/* In order, up to a null name. */
extern const struct remote_stage remote_stages[];

/* The caller has filled in `file`. */
void remote_init(struct remote *remote, const char *own_agent);

bool remote_start(struct remote *remote, enum remote_extent extent, struct text *why);

/* Returns false if the teardown has failed. */
bool remote_close(struct remote *remote, struct text *why);

/* Between the files of remote/. */
struct remote_agent {
	struct shell shell;
	struct channel channel;
};

bool remote_open_port(struct remote *remote, struct text *why);
enum reach remote_reach(struct remote *remote);
bool remote_read_log(struct remote *remote, struct text *news, struct text *why);
bool remote_agent_start(struct remote *remote, struct remote_agent *agent, struct text *why);
void remote_agent_stop(struct remote_agent *agent, struct text *output);
struct link *remote_open_link(const struct target *target, struct text *why);

bool veth_set_up(const struct target_file *file, struct text *why);
void veth_tear_down(void);
#define VETH_TESTER "rdmadrill0"
#define VETH_DEVICE "rdmadrill1"
