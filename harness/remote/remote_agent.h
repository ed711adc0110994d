/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The agent on a device outside the lab, started by the target file's command. */

#include "os/channel.h"
#include "remote/shell.h"
#include "remote/state.h"

struct remote_agent {
	struct shell shell;
	struct channel channel;
};

/* Also fills in remote->description. After a failure, the agent is stopped. */
int remote_agent_start(struct remote *remote, struct remote_agent *agent, struct error *error);

/* Adds its standard error to @output, which may be null. */
void remote_agent_stop(struct remote_agent *agent, struct text *output);
