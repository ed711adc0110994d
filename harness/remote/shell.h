/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A target file's commands. Each runs in sh, in the file's directory, and can read no terminal. */

#include "os/process.h"
#include "wire/address.h"

/*
 * A running command. Its standard error is kept in memory, and so is its output if it has no peer.
 */
struct shell {
	pid_t pid;
	int output;
};

/*
 * @peer becomes its standard input and output, unless negative. @aim, unless null, is given to it
 * as RDMADRILL_ADDRESS and RDMADRILL_PORT. Returns 0 or a negative errno.
 */
int shell_start(struct shell *shell, const char *directory, const char *command, int peer,
		const struct ip_endpoint *aim);

/*
 * Gives it until @deadline to end by itself, and then ends its process group. Returns its status.
 */
int shell_end(struct shell *shell, nsec_t deadline, struct text *output);

/*
 * Runs a command to its end; what it leaves in the background lives on. If it fails, returns false
 * and says in @why how the command called @name has failed. @output may be null.
 */
bool shell_run(const char *directory, const char *name, const char *command, nsec_t limit,
	       struct text *output, struct text *why);

/* Adds the end of a command's output to a message. */
void shell_quote_output(struct text *why, const struct text *output);
