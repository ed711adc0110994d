// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Running scripts/symbolise over a kernel log. */
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lab/lab.h"
#include "os/process.h"

static void name_files(struct command *command, const struct lab *lab)
{
	for (const struct line *fact = lab->facts; fact < lab->facts + lab->fact_count; fact++) {
		const char *module = line_value(fact, "module");

		if (!strcmp(line_command(fact), "built"))
			command_add(command, "%s=%s", module ? module : "vmlinux",
				    line_value(fact, "text"));
	}
}

void lab_symbolise(const struct lab *lab, const struct text *log, struct text *out)
{
	int fds[] = { memfd_create("log", MFD_CLOEXEC), memfd_create("symbolised", MFD_CLOEXEC),
		      -1 };
	struct command command = { 0 };
	char block[4096];
	pid_t pid = -1;
	ssize_t len;

	command_add(&command, "%s/lab/scripts/symbolise", lab->data_directory);
	name_files(&command, lab);
	if (pwrite(fds[0], text_str(log), log->len, 0) == (ssize_t)log->len)
		pid = process_start(&command, fds, ARRAY_SIZE(fds), SIGKILL);
	if (pid > 0 && !process_reap(pid) && !lseek(fds[1], 0, SEEK_SET))
		while ((len = read(fds[1], block, sizeof(block))) > 0)
			text_add_raw(out, block, len);
	else
		text_add_raw(out, text_str(log), log->len);
	command_free(&command);
	close(fds[0]);
	close(fds[1]);
}
