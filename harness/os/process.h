/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Child processes that cannot outlive the harness. */

#include <sys/types.h>

#include "base/text.h"

#define PROCESS_MAX_FDS 16

/* An argument list. A zeroed struct is an empty one. */
struct command {
	char **words;
	size_t count;
};

void command_add(struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);
void command_free(struct command *command);

/*
 * Starts the command in a process group of its own, with fds[i] as its descriptor i, or /dev/null
 * where that is negative. It gets @death_signal when the calling thread ends, however it ends.
 * Returns the process id or a negative errno. A program that cannot be run exits with 127.
 */
pid_t process_start(struct command *command, const int *fds, size_t fd_count, int death_signal);

/* Waits, and returns the exit status, or 128 plus the signal that ended the process. */
int process_reap(pid_t pid);
