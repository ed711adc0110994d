// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/minmax.h"
#include "os/clock.h"
#include "os/interrupt.h"

#define LINES_QUOTED 8
#define TIMED_OUT (-1)
#define GRACE (2 * SEC)
#define PROLOGUE                                                                                   \
	"cd -- \"$1\" || exit; export RDMADRILL_ADDRESS=\"$2\" RDMADRILL_PORT=\"$3\"; eval \"set " \
	"--; $4\""

int shell_start(struct shell *shell, const char *directory, const char *command, int peer,
		const struct ip_endpoint *destination)
{
	struct command words = { 0 };
	struct text address = { 0 };

	*shell = (struct shell){ 0, memfd_create("output", MFD_CLOEXEC) };
	if (shell->output < 0 || fcntl(shell->output, F_SETFL, O_APPEND))
		return -errno;
	if (destination)
		ip_addr_print(&address, &destination->addr);
	command_add(&words, "/bin/sh");
	command_add(&words, "-c");
	command_add(&words, "%s", PROLOGUE);
	command_add(&words, "sh");
	command_add(&words, "%s", directory);
	command_add(&words, "%s", text_str(&address));
	command_add(&words, "%.0u", destination ? destination->port : 0);
	command_add(&words, "%s", command);
	shell->pid = process_start(&words,
				   (int[]){ peer, peer < 0 ? shell->output : peer, shell->output },
				   3, SIGTERM);
	command_free(&words);
	text_free(&address);
	return MIN(shell->pid, 0);
}

/* It is left unreaped, so that its process group's number cannot be given to another. */
static bool ends_by(pid_t pid, nsec_t deadline)
{
	nsec_t start = clock_now();

	/* After an interrupt, a teardown still gets a little time. */
	for (useconds_t pause = 500;; pause = MIN(2 * pause, 20000)) {
		siginfo_t info = { 0 };

		if (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid)
			return true;
		if (clock_now() >=
		    (interrupt_signal() ? MIN(deadline, start + 5 * GRACE) : deadline))
			return false;
		usleep(pause);
	}
}

static void read_output(int fd, struct text *output)
{
	off_t size = lseek(fd, 0, SEEK_END), at = MAX(size - (off_t)SHELL_MAX_OUTPUT, 0);
	char block[4096];
	ssize_t len;

	for (; at < size && (len = pread(fd, block, sizeof(block), at)) > 0; at += len)
		text_add_raw(output, block, len);
}

int shell_end(struct shell *shell, nsec_t deadline, struct text *output)
{
	int status = TIMED_OUT;

	if (shell->pid > 0 && ends_by(shell->pid, deadline)) {
		status = process_reap(shell->pid);
	} else if (shell->pid > 0) {
		kill(-shell->pid, SIGTERM);
		ends_by(shell->pid, clock_now() + GRACE);
		kill(-shell->pid, SIGKILL);
		process_reap(shell->pid);
	}
	if (output)
		read_output(shell->output, output);
	close(shell->output);
	*shell = (struct shell){ 0, -1 };
	return status;
}

void shell_quote_output(const struct text *output, struct error *error)
{
	struct text end = { 0 };

	text_add_last_lines(&end, output, LINES_QUOTED);
	if (end.len)
		error_append(error, ". It said:\n%s", text_str(&end));
	text_free(&end);
}

int shell_run(const char *directory, const char *name, const char *command, nsec_t timeout,
	      struct text *output, struct error *error)
{
	struct text own = { 0 };
	struct shell shell;
	int err = shell_start(&shell, directory, command, -1, NULL);
	int status = shell_end(&shell, clock_now() + timeout, output ? output : &own);

	if (err)
		error_set_errno(error, err, "cannot start the %s command", name);
	else if (status == TIMED_OUT)
		err = error_set(error, -ETIMEDOUT, "the %s command has not ended after %d seconds",
				name, (int)(timeout / SEC));
	else if (status)
		err = error_set(error, -EIO, "the %s command has failed with status %d", name,
				status);
	if (err)
		shell_quote_output(output ? output : &own, error);
	text_free(&own);
	return err;
}
