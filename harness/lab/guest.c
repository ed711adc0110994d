// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "lab/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "lab/guest_link.h"
#include "lab/qemu_command.h"
#include "os/clock.h"
#include "os/process.h"
#include "syntax/json.h"

#define MIGRATION_TIMEOUT (60 * SEC)

static int spawn(struct guest *guest, const struct machine *machine, bool restoring)
{
	static const int channel_fds[CHANNEL_COUNT] = { FD_NETWORK, FD_AGENT, FD_CONSOLE,
							FD_ERRORS };
	struct command command = { 0 };
	struct channel qmp = { .fd = -1 };
	int fds[FD_COUNT], err;

	memset(fds, -1, sizeof(fds));
	err = channel_open_pair(&qmp, &fds[FD_QMP]);
	guest->qmp.fd = qmp.fd;
	for (int i = 0; i < CHANNEL_COUNT && !err; i++)
		err = channel_open_pair(&guest->channels[i], &fds[channel_fds[i]]);
	if (!err && machine->coverage)
		err = fds[FD_COVERAGE] = coverage_tap_open(&guest->tap, machine->coverage);
	if (err >= 0) {
		fds[FD_KERNEL] = machine->kernel;
		fds[FD_INITRAMFS] = machine->initramfs;
		fds[FD_MEMORY] = machine->memory;
		qemu_command_build(&command, machine, restoring);
		guest->pid = process_start(&command, fds, FD_COUNT, SIGKILL);
		command_free(&command);
		err = MIN(guest->pid, 0);
	}
	for (int fd = FD_ERRORS; fd <= FD_QMP; fd++)
		if (fds[fd] >= 0)
			close(fds[fd]);
	if (fds[FD_COVERAGE] >= 0)
		close(fds[FD_COVERAGE]);
	return err;
}

void guest_end(struct link *link)
{
	struct guest *guest = (struct guest *)link;

	if (guest->pid > 0) {
		kill(guest->pid, SIGKILL);
		process_reap(guest->pid);
	}
	coverage_tap_close(&guest->tap);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		channel_close(&guest->channels[i]);
	if (guest->qmp.fd >= 0)
		close(guest->qmp.fd);
	text_free(&guest->qmp.input);
	text_free(&guest->qemu_output);
	free(guest);
}

/* Ends a guest that did not come up, and adds what QEMU has printed to the message. */
static void abandon(struct guest **guest, struct error *error)
{
	char output[1024];
	ssize_t len = recv((*guest)->channels[CHANNEL_QEMU_OUTPUT].fd, output, sizeof(output),
			   MSG_DONTWAIT);
	struct text printable = { 0 };

	if (len > 0) {
		text_add_printable(&printable, output, len - (output[len - 1] == '\n'));
		error_append(error, ": %s", text_str(&printable));
	}
	text_free(&printable);
	guest_end(&(*guest)->link);
	*guest = NULL;
}

static int start(const struct machine *machine, bool restoring, struct guest **guest,
		 struct error *error)
{
	int err;

	*guest = alloc_zeroed(sizeof(**guest));
	guest_link_init(*guest);
	(*guest)->link.close = guest_end;
	err = spawn(*guest, machine, restoring);
	if (err)
		error_set_errno(error, err, "cannot start QEMU");
	else
		err = qmp_execute(&(*guest)->qmp, "qmp_capabilities", NULL, -1, error);
	if (err)
		abandon(guest, error);
	return err;
}

int guest_boot(const struct machine *machine, struct guest **guest, struct error *error)
{
	return start(machine, false, guest, error);
}

static int await_status(struct guest *guest, const char *query, const char *wanted,
			struct error *error)
{
	for (nsec_t deadline = clock_now() + MIGRATION_TIMEOUT; clock_now() < deadline;
	     usleep(2000)) {
		json_t *answer;
		int err = qmp_query(&guest->qmp, query, &answer, error);
		bool reached = !strcmp(text_at(answer, "status"), wanted);
		bool failed = !strcmp(text_at(answer, "status"), "failed");

		json_decref(answer);
		if (err || reached)
			return err;
		if (failed)
			break;
	}
	return error_set(error, -EIO, "QEMU could not transfer the guest's snapshot");
}

/* Moves the state of the devices. Memory stays where it is. */
static int migrate(struct guest *guest, const char *command, int state, struct error *error)
{
	/* Opening it again gives this guest a file position of its own. */
	char *path = text_format("/proc/self/fd/%d", state);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	int err = qmp_execute(
		&guest->qmp, "migrate-set-capabilities",
		"{\"capabilities\": [{\"capability\": \"x-ignore-shared\", \"state\": true}]}", -1,
		error);

	if (!err)
		err = qmp_execute(&guest->qmp, "getfd", "{\"fdname\": \"state\"}", fd, error);
	if (!err)
		err = qmp_execute(&guest->qmp, command, "{\"uri\": \"fd:state\"}", -1, error);
	if (!err)
		err = await_status(guest, "query-migrate", "completed", error);
	if (fd >= 0)
		close(fd);
	free(path);
	return err;
}

int guest_save(struct guest *guest, const struct machine *machine, struct error *error)
{
	int err = qmp_execute(&guest->qmp, "stop", NULL, -1, error);

	if (err)
		return err;
	/* Code that ran while booting must not count as covered by a test. */
	coverage_tap_discard(&guest->tap);
	return migrate(guest, "migrate", machine->device_state, error);
}

int guest_restore(const struct machine *machine, struct guest **guest, struct error *error)
{
	int err = start(machine, true, guest, error);

	if (err)
		return err;
	/* Without this QEMU announces the migrated MAC address, in frames that the guest never
	 * sent. */
	err = qmp_execute(&(*guest)->qmp, "migrate-set-parameters", "{\"announce-rounds\": 0}", -1,
			  error);
	if (!err)
		err = migrate(*guest, "migrate-incoming", machine->device_state, error);
	if (!err)
		err = qmp_execute(&(*guest)->qmp, "cont", NULL, -1, error);
	if (!err)
		err = await_status(*guest, "query-status", "running", error);
	if (err)
		abandon(guest, error);
	return err;
}
