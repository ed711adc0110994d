// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

#define CANNOT_RUN 127

void command_add(struct command *command, const char *format, ...)
{
	struct text word = { 0 };
	va_list args;

	va_start(args, format);
	text_vadd(&word, format, args);
	va_end(args);
	*ARRAY_PUSH(command->words, command->count) = text_take(&word);
}

void command_free(struct command *command)
{
	for (size_t i = 0; i < command->count; i++)
		free(command->words[i]);
	free(command->words);
	*command = (struct command){ 0 };
}

/* This takes two rounds, since one descriptor's new number may be another's old one. */
static int install_fds(const int *fds, int count)
{
	int copies[PROCESS_MAX_FDS];

	for (int i = 0; i < count; i++) {
		int fd = fds[i] < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : fds[i];

		copies[i] = fcntl(fd, F_DUPFD_CLOEXEC, count);
	}
	for (int i = 0; i < count; i++)
		if (dup2(copies[i], i) < 0)
			return -errno;
	return 0;
}

/* Until it runs its program, the child has our handlers, and they would swallow its signals. */
static void drop_handlers(void)
{
	struct sigaction action;

	for (int number = 1; number < NSIG; number++)
		if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
			signal(number, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
}

pid_t process_start(struct command *command, const int *fds, size_t fd_count, int death_signal)
{
	pid_t parent = getpid(), pid;
	sigset_t all, before;

	*ARRAY_PUSH(command->words, command->count) = NULL;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid = fork();
	if (pid < 0)
		pid = -errno;
	/* The caller may signal the group before the child has had its turn to make it. */
	if (pid > 0)
		setpgid(pid, pid);
	if (!pid)
		drop_handlers();
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (pid)
		return pid;

	/* Its group is in the background, and may still write progress to the terminal. */
	signal(SIGTTOU, SIG_IGN);
	if (!setpgid(0, 0) && !prctl(PR_SET_PDEATHSIG, death_signal) && getppid() == parent &&
	    !install_fds(fds, (int)fd_count))
		execvp(command->words[0], command->words);
	_exit(CANNOT_RUN);
}

int process_reap(pid_t pid)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
