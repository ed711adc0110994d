// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/message.h"

static char *beside_program(const char *in_build, const char *when_installed)
{
	const char *const places[] = { in_build, when_installed };
	char *program = realpath("/proc/self/exe", NULL), *found = NULL;

	for (size_t i = 0; program && !found && i < ARRAY_SIZE(places); i++) {
		char *path = text_format("%.*s/%s", (int)(strrchr(program, '/') - program), program,
					 places[i]);

		found = realpath(path, NULL);
		free(path);
	}
	if (!found)
		print_notice("%s is missing beside the program; build or install it again",
			     in_build);
	free(program);
	return found;
}

char *path_of_data(void)
{
	return beside_program("share/rdmadrill", "../share/rdmadrill");
}

char *path_of_agent(void)
{
	return beside_program("rdmadrill-agent", "../bin/rdmadrill-agent");
}

char *path_of_engine(const char *name)
{
	char *installed = text_format("../lib/rdmadrill/%s", name),
	     *found = beside_program(name, installed);

	free(installed);
	return found;
}
