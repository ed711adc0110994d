// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening the target that the options name, and the lab command, which does little else. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "os/interrupt.h"
#include "target/provider_file.h"

int close_remote(struct remote *remote, int status)
{
	struct text why = { 0 };

	if (!remote_close(remote, &why))
		status = complain(EXIT_SETUP, "%s", text_str(&why));
	text_free(&why);
	return status;
}

int read_provider(const char *name, const char *directory, char **trace_call, struct error *error)
{
	char *data = path_of_data(), *path;
	int err;

	if (!strpbrk(name, "/."))
		path = text_format("%s/targets/providers/%s.ini", data ? data : "", name);
	else
		path = text_format("%s/%s", *name == '/' ? "" : directory, name);
	err = provider_file_read(path, trace_call, error);
	free(path);
	free(data);
	return err;
}

int open_lab(struct lab *lab, const struct options *options, bool for_building)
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
		complain(EXIT_SETUP, "%s", error.message);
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

static int with_remote(const struct options *options, target_user *user, void *owner)
{
	struct remote remote = { .file = options->file };
	char *agent = path_of_agent();
	struct text why = { 0 };
	int status = EXIT_SETUP;

	remote_init(&remote, agent);
	if (agent && remote_start(&remote, REMOTE_DEVICE, &why)) {
		struct line description = remote.description;

		status = user(owner, &remote.file.target, NULL, &description);
	} else if (agent && !interrupt_signal()) {
		complain(status, "%s: %s", remote.file.name, text_str(&why));
	}
	status = close_remote(&remote, status);
	text_free(&why);
	free(agent);
	return status;
}

int with_target(const struct options *options, target_user *user, void *owner)
{
	struct lab lab;
	int status;

	if (options->has_file)
		return with_remote(options, user, owner);
	status = open_lab(&lab, options, false);
	if (status)
		return status;
	status = user(owner, &lab.target, &lab, &lab.description);
	lab_close(&lab);
	return status;
}

int command_lab(const struct options *options)
{
	static const char *const shown[] = { "release", "image", "headers", "sources" };
	struct lab lab;
	int status;

	if (!options->lab.driver || options->operand_count)
		return complain(EXIT_USAGE, "write 'rdmadrill lab --target rxe', or siw or ucm");
	if (!options->lab.command && (options->lab.socket || options->lab.tap ||
				      options->lab.files.count || options->lab.extras.count))
		return complain(EXIT_USAGE, "--add, --load, --socket and --tap go with --run");
	if (options->lab.export && options->lab.command)
		return complain(EXIT_USAGE, "--export does not go with --run");
	if (options->lab.socket && options->lab.tap)
		return complain(EXIT_USAGE, "the guest has one cable: give --socket or --tap");
	interrupt_catch();
	status = open_lab(&lab, options, !options->lab.command);
	if (status)
		return status;
	if (options->lab.command) {
		status = lab_run_command(&lab, &options->lab);
		lab_close(&lab);
		return status < 0 ? EXIT_SETUP : status;
	}
	for (size_t i = 0; i < ARRAY_SIZE(shown); i++)
		if (lab_fact(&lab, shown[i]))
			printf("%s: %s\n", shown[i], lab_fact(&lab, shown[i]));
	printf("accelerator: %s\n", lab.machine.kvm ? "kvm" : "tcg");
	lab_close(&lab);
	return EXIT_FINE;
}
