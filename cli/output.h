/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A command's output directory, with a message and an exit status for each failure. */

#include "cli/options.h"

/* Claims options->out as outdir_claim() does. It is held until the command has ended. */
enum exit_status output_claim(const struct options *options, enum outdir_use use,
			      const json_t *ids);
enum exit_status output_clear(const struct options *options, bool resuming);
