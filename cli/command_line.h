/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Scans the words behind the command. */

#include "cli/options.h"

/* Prints any mistake. Free @options even if this fails. */
enum exit_status options_parse(struct options *options, enum command_id command, int argc,
			       char **argv);
void options_free(struct options *options);
