/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* gdb, attached to a guest and in charge of the terminal. */

#include "os/error.h"
#include "os/process.h"

/* Starts the command line, for the kernel whose symbols are in @vmlinux. */
void debugger_begin(struct command *command, const char *vmlinux);

/* @sections is " -s NAME ADDRESS" for each. */
void debugger_add_module(struct command *command, const char *path, const char *sections);

/* Returns gdb's process id once it has stopped @guest, or a negative errno. */
pid_t debugger_attach(const struct command *command, pid_t guest, struct error *error);

/* Waits until the user has left gdb. */
void debugger_await_end(pid_t debugger);
