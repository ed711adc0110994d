// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/doctor.h"

#include <errno.h>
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
static const struct smoke_test {
	enum wire_protocol protocol;
	const char *name, *scenario, *advice;
} smoke_tests[] = {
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

/* @unchecked says why there was nothing to check, or is null. */
static void print_step(const char *name, int err, const struct error *error, const char *unchecked)
{
	if (err)
		printf("WRONG %s%s%s\n", name, *error->message ? ": " : "", error->message);
	else if (unchecked)
		printf("-     %s: %s\n", name, unchecked);
	else
		printf("ok    %s\n", name);
	fflush(stdout);
}

/* A skip is no error, and sets *@skipped to its reason, which the caller frees. */
static int run_smoke_test(const struct smoke_test *test, const struct scenario *scenario,
			  const struct target *target, char **skipped, struct error *error)
{
	struct result result = { 0 };
	int err = run_scenario(scenario, &(struct run_setup){ target, 1 }, &result);

	if (err) {
		error_set(error, err, "%s", "");
	} else if (result.verdict == VERDICT_SKIP) {
		*skipped = text_format("not tried, since %s", result.message);
	} else if (!result.completed || result.verdict > VERDICT_FAIL) {
		err = error_set(error, -EIO, "%s", result.message);
		if (result.verdict == VERDICT_FAIL)
			error_append(error, "\n%s", test->advice);
	}
	result_free(&result);
	return err;
}

static int check_connection(const struct smoke_test *test, const struct target *target,
			    const char *data, bool *tried)
{
	char *path = text_format("%s/scenarios/%s.drill", data, test->scenario), *skipped = NULL;
	struct scenario *scenario;
	struct error error;
	int err = scenario_parse(path, test->scenario, &scenario, &error);

	if (!err) {
		err = run_smoke_test(test, scenario, target, &skipped, &error);
		scenario_free(scenario);
	}
	print_step(test->name, err, &error, skipped);
	*tried |= !skipped;
	free(skipped);
	free(path);
	return err;
}

static enum exit_status check_target(struct remote *remote, const char *data)
{
	const struct target *target = &remote->file.target;
	struct error error;
	bool tried = false;
	int err = 0;

	print_step("the target file", 0, NULL, NULL);
	for (const struct remote_stage *stage = remote_stages; !err && stage->name; stage++) {
		err = stage->run(remote, &error);
		print_step(stage->name, err, &error,
			   stage->lack ? stage->lack(&remote->file) : NULL);
	}
	for (size_t i = 0; !err && i < ARRAY_SIZE(smoke_tests); i++)
		if (smoke_tests[i].protocol == target->protocol)
			err = check_connection(&smoke_tests[i], target, data, &tried);
	if (!err && !tried) {
		err = error_set(&error, -ENOTCONN,
				"none was tried%s. Add an agent command, or describe an "
				"application under [service]",
				remote->reach < REACH_PROBE
					? ", and the device has answered only ARP"
					: "");
		print_step("a connection", err, &error, NULL);
	}
	if (!err && remote->reach < REACH_PROBE)
		puts("The device ignores requests for a port that nobody listens on, so runs will "
		     "be slow.");
	return err ? EXIT_SETUP : EXIT_FINE;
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
	/* Booting the lab makes the same checks. */
	if (!options->has_file)
		return command_lab(options);
	data = path_of_data();
	agent = path_of_agent();
	interrupt_catch();
	remote_init(&remote, agent);
	status = close_remote(&remote, data && agent ? check_target(&remote, data) : EXIT_SETUP);
	free(data);
	free(agent);
	return status;
}
