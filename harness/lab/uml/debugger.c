// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/uml/debugger.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

static struct sigaction on_interrupt;

void debugger_begin(struct command *command, const char *vmlinux)
{
	static const char *const settings[] = {
		/* The kernel takes its page faults and interrupts as signals. */
		"handle SIGSEGV SIGUSR1 SIGWINCH nostop noprint pass",
		"set print inferior-events off",
		"break panic",
		"break kasan_report",
		"break __warn",
	};

	command_add(command, "gdb");
	command_add(command, "--quiet");
	command_add(command, "--se=%s", vmlinux);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		command_add(command, "--eval-command=%s", settings[i]);
}

void debugger_add_module(struct command *command, const char *path, const char *sections)
{
	struct text quoted = { 0 };

	/* gdb takes a backslash before any character. */
	for (; *path; path++)
		text_add(&quoted, "\\%c", *path);
	command_add(command, "--eval-command=with confirm off -- add-symbol-file %s%s",
		    text_str(&quoted), sections);
	text_free(&quoted);
}

static bool is_traced(pid_t pid)
{
	char *path = text_format("/proc/%d/status", pid), line[256];
	FILE *status = fopen(path, "re");
	bool traced = false;

	while (status && !traced && fgets(line, sizeof(line), status))
		traced = strstr(line, "(tracing stop)");
	if (status)
		fclose(status);
	free(path);
	return traced;
}

static bool has_ended(pid_t child)
{
	siginfo_t end = { 0 };

	return waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid;
}

pid_t debugger_attach(const struct command *command, pid_t guest, struct error *error)
{
	struct command whole = { 0 };
	pid_t pid;
	int err;

	for (size_t i = 0; i < command->count; i++)
		command_add(&whole, "%s", command->words[i]);
	command_add(&whole, "--pid=%d", guest);
	*ARRAY_PUSH(whole.words, whole.count) = NULL;
	/* It stays in our process group, which has the terminal. */
	err = posix_spawnp(&pid, whole.words[0], NULL, NULL, whole.words, environ);
	command_free(&whole);
	if (err)
		return error_set_errno(error, -err, "cannot start gdb");
	/* Ctrl-C is now meant for gdb. */
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = SIG_IGN }, &on_interrupt);
	while (!is_traced(guest)) {
		if (has_ended(pid)) {
			debugger_await_end(pid);
			return error_set(error, -EIO, "gdb has ended before it stopped the guest");
		}
		usleep(1000);
	}
	return pid;
}

void debugger_await_end(pid_t debugger)
{
	process_reap(debugger);
	sigaction(SIGINT, &on_interrupt, NULL);
}
