/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A device without an agent. Its application accepts by itself, chooses its own data and depths,
 * and tells us nothing. So steps that only watch it are passed over, and one that would steer it,
 * or whose outcome is its choice, ends the scenario as a skip.
 */

#include "exec/runner.h"

enum no_agent_action {
	NO_AGENT_RUN,
	NO_AGENT_IGNORE,
	NO_AGENT_SKIP,
};

/* All of these leave a run with an agent alone. */
enum no_agent_action no_agent_plan(struct runner *runner, const struct step *step);

/* Waits for the connect command to have its effect. Returns false once the scenario has ended. */
bool no_agent_await_connect(struct runner *runner, const struct run_conn *conn);

/* Puts in the private data that the application demands. Returns whether it did. */
bool no_agent_add_private(const struct runner *runner, struct wire_msg *msg);

bool no_agent_ignores_field(const struct runner *runner, const char *field);

/* Ends the scenario if the device has refused @port because the service is not there. */
bool no_agent_misses_service(struct runner *runner, uint16_t port);

/*
 * Ends the scenario if a message that was not expected may be the application's doing. Without
 * @msg, it looks at what waits on any connection, which may be detail something else has not come.
 */
bool no_agent_explains(struct runner *runner, const struct wire_msg *msg);
