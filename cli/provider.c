// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/provider.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/paths.h"
#include "target/provider_file.h"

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
