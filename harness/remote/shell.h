/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A target file's commands. Each runs in sh, in the file's directory, and can read no terminal. */

#include "os/error.h"
#include "os/process.h"
#include "wire/address.h"

#define SHELL_COMMAND_TIMEOUT (300 * SEC)
#define SHELL_MAX_OUTPUT ((size_t)256 << 20) /* of a longer one, the end is kept */

/*
 * A running command. Its standard error is kept in memory, and so is its output if it has no peer.
 */
struct shell {
	pid_t pid;
	int output;
};

/*
 * @peer becomes its standard input and output, unless negative. @destination, unless null, is given
 * to it as RDMADRILL_ADDRESS and RDMADRILL_PORT. Returns 0 or a negative errno.
 */
int shell_start(struct shell *shell, const char *directory, const char *command, int peer,
		const struct ip_endpoint *destination);

/*
 * Gives it until @deadline to end by itself, and then ends its process group. Returns its status.
 */
int shell_end(struct shell *shell, nsec_t deadline, struct text *output);

/*
 * Runs a command to its end; what it leaves in the background lives on. A message calls it @name.
 * @output may be null.
 */
int shell_run(const char *directory, const char *name, const char *command, nsec_t timeout,
	      struct text *output, struct error *error);

/* Adds the last lines of a command's output to the message. */
void shell_quote_output(const struct text *output, struct error *error);
