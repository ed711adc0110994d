// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/doctor.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/lab.h"
#include "cli/message.h"
#include "cli/paths.h"
#include "cli/targets.h"
#include "exec/run.h"
#include "os/interrupt.h"
#include "remote/remote.h"
#include "script/parse.h"

/* The suite's simplest scenarios, and what is usually to blame if they do not get to their end. */
static const struct trial {
	enum wire_protocol protocol;
	const char *name, *scenario, *cure;
} trials[] = {
	{ WIRE_IBCM, "a connection to the device", "ibcm/passive/handshake",
	  "See that the device's address is a RoCEv2 GID of its port, on the same VLAN, and that "
	  "no firewall drops UDP port 4791" },
	{ WIRE_IBCM, "a connection from the device", "ibcm/active/handshake",
	  "See that the device routes the tester's address through this port, and that its default "
	  "RoCE version is 2" },
	{ WIRE_IWARP, "a connection to the device", "iwarp/passive/handshake",
	  "If iwpmd runs on the device, it has moved the listener to another port: stop it. Else "
	  "look for a firewall" },
	{ WIRE_IWARP, "a connection from the device", "iwarp/active/handshake",
	  "If iwpmd runs on the device, it waits for a port mapper that the tester does not have: "
	  "stop it. Else see that the device routes the tester's address through this port" },
};

static bool report(const char *name, bool fine, const char *detail)
{
	printf("%-5s %s%s%s\n", fine ? "ok" : "WRONG", name, *detail ? ": " : "", detail);
	fflush(stdout);
	return fine;
}

static bool try(const struct trial *trial, const struct target *target, const char *data)
{
	char *path = text_format("%s/scenarios/%s.drill", data, trial->scenario);
	struct text why = { 0 };
	struct scenario *scenario;
	struct error error;
	int err = scenario_parse(path, trial->scenario, &scenario, &error);
	struct result result = { 0 };
	bool fine = scenario && !run_scenario(scenario, &(struct run_setup){ target, 1 }, &result);

	if (err) {
		text_add(&why, "%s", error.message);
	} else if (fine && result.verdict == VERDICT_SKIP) {
		text_add(&why, "not tried, since %s", result.message);
	} else if (fine && (!result.completed || result.verdict > VERDICT_FAIL)) {
		text_add(&why, "%s", result.message);
		if (result.verdict == VERDICT_FAIL)
			text_add(&why, "\n%s", trial->cure);
		fine = false;
	}
	report(trial->name, fine, text_str(&why));
	result_free(&result);
	if (scenario)
		scenario_free(scenario);
	text_free(&why);
	free(path);
	return fine;
}

static bool examine(struct remote *remote, const char *data)
{
	const struct target *target = &remote->file.target;
	struct text why = { 0 };
	bool fine = report("the target file", true, "");

	for (const struct remote_stage *stage = remote_stages; fine && stage->name; stage++) {
		fine = stage->run(remote, &why);
		report(stage->name, fine, text_str(&why));
	}
	for (size_t i = 0; fine && i < ARRAY_SIZE(trials); i++)
		if (trials[i].protocol == target->protocol)
			fine = try(&trials[i], target, data);
	if (fine && remote->reach < REACH_PROBE)
		puts("The device ignores requests for a port that nobody listens on, so runs will "
		     "be slow.");
	text_free(&why);
	return fine;
}

enum exit_status command_doctor(const struct options *options)
{
	struct remote remote = { .file = options->file };
	char *data, *agent;
	enum exit_status status;

	if (options->operand_count || (!options->has_file && !options->lab.driver))
		return print_error(
			EXIT_USAGE,
			"write 'rdmadrill doctor --target FILE', or name rxe, siw or ucm");
	/* Getting the lab up is the same examination. */
	if (!options->has_file)
		return command_lab(options);
	data = path_of_data();
	agent = path_of_agent();
	interrupt_catch();
	remote_init(&remote, agent);
	status = close_remote(&remote,
			      data && agent && examine(&remote, data) ? EXIT_FINE : EXIT_SETUP);
	free(data);
	free(agent);
	return status;
}
