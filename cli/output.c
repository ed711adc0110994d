// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/output.h"

#include <errno.h>

#include "cli/message.h"

enum exit_status output_claim(const struct options *options, enum outdir_use use, const json_t *ids)
{
	struct error error;
	int err = outdir_claim(options->outdir, options->out, use, ids, &error);
	bool refused = err == -EBUSY || err == -EEXIST || err == -ELOOP;

	return err ? print_error(refused ? EXIT_USAGE : EXIT_SETUP, "%s", error.message)
		   : EXIT_FINE;
}

enum exit_status output_clear(const struct options *options, bool resuming)
{
	struct error error;

	return outdir_clear(options->outdir, resuming, &error)
		       ? print_error(EXIT_SETUP, "%s", error.message)
		       : EXIT_FINE;
}
