// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Files are found from the program's own place, so a build or an installation can be moved. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "reports/bundle.h"
#include "reports/expectations_read.h"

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
		complain(EXIT_SETUP, "%s is missing beside the program; build or install it again",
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

/* A series has a file of its own only where it differs. */
static char *path_of_stock(const struct options *options)
{
	const char *series = options->lab.kernel ? options->lab.kernel : "";
	char *data = path_of_data();
	char *path = text_format("%s/expectations/%s-%.*s.expect", data ? data : "",
				 options->target, (int)strspn(series, "0123456789."), series);

	if (access(path, F_OK)) {
		free(path);
		path = text_format("%s/expectations/%s.expect", data ? data : "", options->target);
	}
	free(data);
	return path;
}

int read_expected(struct expectations *expectations, const struct options *options)
{
	bool stock = options->expect && !strcmp(options->expect, "stock") && access("stock", F_OK);
	char *path = stock ? path_of_stock(options) : NULL;
	struct error error;
	int status = EXIT_FINE;

	if (stock && options->has_file)
		status = complain(
			EXIT_USAGE,
			"a target file has no stock results; --write-expect records its own");
	else if (options->expect &&
		 expectations_read(expectations, stock ? path : options->expect, &error))
		status = complain(EXIT_USAGE, "%s", error.message);
	free(path);
	return status;
}

int check_out_directory(const char *directory, bool by_bundle, struct error *error)
{
	struct text reason = { 0 };
	int err = bundle_may_be_replaced(directory, by_bundle, &reason)
			  ? 0
			  : error_set(error, -EEXIST, "%s", text_str(&reason));

	text_free(&reason);
	return err;
}
