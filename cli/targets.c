// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/targets.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/paths.h"
#include "cli/provider.h"
#include "os/interrupt.h"

enum exit_status close_remote(struct remote *remote, enum exit_status status)
{
	struct text why = { 0 };

	if (!remote_close(remote, &why))
		status = print_error(EXIT_SETUP, "%s", text_str(&why));
	text_free(&why);
	return status;
}

enum exit_status open_lab(struct lab *lab, const struct options *options, bool for_building)
{
	char *data = path_of_data(), *agent = path_of_agent();
	struct lab_options wanted = options->lab;
	struct error error = { 0 };
	char *trace_call = NULL;
	int err = -ENOENT;

	wanted.data_directory = data;
	wanted.agent = agent;
	wanted.for_building = for_building;
	if (data && !strcmp(wanted.driver, "siw") && !for_building && !wanted.command &&
	    !wanted.without_probes)
		read_provider("siw", NULL, &trace_call, &error);
	wanted.trace_call = trace_call;
	if (error.code) {
		print_error(EXIT_SETUP, "%s", error.message);
	} else if (data && agent) {
		err = lab_open(lab, &wanted);
		if (err)
			lab_close(lab);
	}
	free(trace_call);
	free(data);
	free(agent);
	if (err == -EINVAL)
		return EXIT_USAGE;
	return err ? EXIT_SETUP : EXIT_FINE;
}

static enum exit_status with_remote(const struct options *options, target_user *user, void *owner)
{
	struct remote remote = { .file = options->file };
	char *agent = path_of_agent();
	struct text why = { 0 };
	enum exit_status status = EXIT_SETUP;

	remote_init(&remote, agent);
	if (agent && remote_start(&remote, REMOTE_DEVICE, &why)) {
		struct line description = remote.description;

		status = user(owner, &remote.file.target, NULL, &description);
	} else if (agent && !interrupt_signal()) {
		print_error(status, "%s: %s", remote.file.name, text_str(&why));
	}
	status = close_remote(&remote, status);
	text_free(&why);
	free(agent);
	return status;
}

enum exit_status with_target(const struct options *options, target_user *user, void *owner)
{
	struct lab lab;
	enum exit_status status;

	if (options->has_file)
		return with_remote(options, user, owner);
	status = open_lab(&lab, options, false);
	if (status)
		return status;
	status = user(owner, &lab.target, &lab, &lab.description);
	lab_close(&lab);
	return status;
}

bool target_suits(const struct options *options, const struct scenario *scenario)
{
	struct target target =
		options->lab.driver ? lab_target(options->lab.driver) : options->file.target;

	return (!options->lab.driver && !options->has_file) ||
	       (scenario->protocols & BIT(target.protocol) &&
		!(scenario->needs & CAPABILITY_APIS & ~target.capabilities));
}
