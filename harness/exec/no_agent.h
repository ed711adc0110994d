/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A device without an agent. Its application accepts by itself, chooses its own data and depths,
 * and tells us nothing. A step that only waits for an event is passed over, and the result lists
 * it. One that would steer the application, that is about a value which cannot be seen, or that
 * fails by the application's choice, makes the scenario a skip.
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

/* Puts in the private data that the application demands, unless the step has its own. */
bool no_agent_add_private(const struct runner *runner, const struct step *step,
			  struct wire_msg *msg);

/* Whether the application may have chosen a value that does not meet @term. */
bool no_agent_excuses(const struct runner *runner, const struct term *term);

/* Whether it matches a depth or a count, on which later steps may build. */
bool no_agent_relies_on_choices(const struct step *step);

/* Only for the tapes of 0.1.0. */
bool no_agent_ignores_field(const struct runner *runner, const char *field);

/* After the last step: keeps a scenario from passing if what it is about has not been seen. */
void no_agent_conclude(struct runner *runner);

/* Ends the scenario if the device has refused @port because the service is not there. */
bool no_agent_misses_service(struct runner *runner, uint16_t port);

/*
 * Ends the scenario if a message that was not expected may be the application's doing. Without
 * @msg, it looks at what waits on any connection, which may be why something else has not come.
 */
bool no_agent_explains(struct runner *runner, const struct wire_msg *msg);
