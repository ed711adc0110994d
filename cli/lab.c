// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/lab.h"

#include <stdio.h>

#include "cli/message.h"
#include "cli/targets.h"
#include "os/interrupt.h"

enum exit_status command_lab(const struct options *options)
{
	static const char *const shown[] = { "release", "image", "headers", "sources" };
	struct lab lab;
	enum exit_status status;

	if (!options->lab.driver || options->operand_count)
		return print_error(EXIT_USAGE, "write 'rdmadrill lab --target rxe', or siw or ucm");
	if (!options->lab.command && (options->lab.socket || options->lab.tap ||
				      options->lab.files.count || options->lab.extras.count))
		return print_error(EXIT_USAGE, "--add, --load, --socket and --tap go with --run");
	if (options->lab.export && options->lab.command)
		return print_error(EXIT_USAGE, "--export does not go with --run");
	if (options->lab.socket && options->lab.tap)
		return print_error(EXIT_USAGE, "the guest has one cable: give --socket or --tap");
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
