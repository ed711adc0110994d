// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/expect.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/paths.h"
#include "reports/expectations_read.h"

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

enum exit_status read_expected(struct expectations *expectations, const struct options *options)
{
	bool stock = options->expect && !strcmp(options->expect, "stock") && access("stock", F_OK);
	char *path = stock ? path_of_stock(options) : NULL;
	struct error error;
	enum exit_status status = EXIT_FINE;

	if (stock && options->has_file)
		status = print_error(
			EXIT_USAGE,
			"a target file has no stock results; --write-expect records its own");
	else if (options->expect &&
		 expectations_read(expectations, stock ? path : options->expect, &error))
		status = print_error(EXIT_USAGE, "%s", error.message);
	free(path);
	return status;
}
