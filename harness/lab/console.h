/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A guest that runs the user's command, with our standard streams and a network link. */

#include "lab/state.h"

/* Gives the command's exit status in *@status. Returns -EINTR if the user has asked to stop. */
int lab_run_command(struct lab *lab, const struct lab_options *options, int *status,
		    struct error *error);
