// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "lab/qemu/guest.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "lab/qemu/command.h"
#include "lab/qemu/guest_link.h"
#include "os/clock.h"
#include "os/process.h"
#include "syntax/json.h"

#define MIGRATION_TIMEOUT (60 * SEC)

/* A booting guest writes to the memory. A restored one has a private copy. */
struct snapshot {
	int memory;
	struct text device_state;
};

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
		fds[FD_MEMORY] = ((const struct snapshot *)machine->snapshot)->memory;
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

static void guest_end(struct link *link)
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

/* Ends a guest that did not come up. */
static void abandon(struct link **link, struct error *error)
{
	guest_quote_qemu(*link, error);
	guest_end(*link);
	*link = NULL;
}

static int start(const struct machine *machine, bool restoring, struct link **link,
		 struct error *error)
{
	struct guest *guest = alloc_zeroed(sizeof(*guest));
	int err;

	guest_link_init(guest);
	guest->link.close = guest_end;
	*link = &guest->link;
	err = spawn(guest, machine, restoring);
	if (err)
		error_set_errno(error, err, "cannot start QEMU");
	else
		err = qmp_execute(&guest->qmp, "qmp_capabilities", NULL, -1, error);
	if (err)
		abandon(link, error);
	return err;
}

static int boot(struct machine *machine, struct link **link, struct error *error)
{
	struct snapshot *snapshot = machine->snapshot = alloc_zeroed(sizeof(*snapshot));

	snapshot->memory = memfd_create("memory", MFD_CLOEXEC);
	if (snapshot->memory < 0 || ftruncate(snapshot->memory, GUEST_MEMORY))
		return error_set_errno(error, -errno, "cannot make the guest's memory");
	return start(machine, false, link, error);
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

/* Sends what waits in @channel, and reads until QEMU closes its end. */
static void serve_migration(struct channel *channel, struct text *received)
{
	nsec_t deadline = clock_now() + MIGRATION_TIMEOUT;
	char block[65536];

	for (int len = 0; len >= 0 && clock_now() < deadline;) {
		struct pollfd ready = channel_watch(channel);

		poll(&ready, 1, clock_milliseconds_until(deadline));
		len = channel_serve(channel, block, sizeof(block));
		if (len > 0 && received)
			text_add_raw(received, block, len);
	}
}

/*
 * Moves the state of the devices into @saved, or else out of @restored. Memory stays where it is.
 * From 11.0 on, QEMU takes a socket for this, but no file.
 */
static int migrate(struct guest *guest, struct text *saved, const struct text *restored,
		   struct error *error)
{
	struct channel channel = { .fd = -1 };
	int theirs, err = channel_open_pair(&channel, &theirs);

	if (err)
		return error_set_errno(error, err, "cannot transfer the guest's snapshot");
	err = qmp_execute(&guest->qmp, "getfd", "{\"fdname\": \"state\"}", theirs, error);
	close(theirs);
	if (!err)
		err = qmp_execute(&guest->qmp, "migrate-set-capabilities",
				  "{\"capabilities\": [{\"capability\": \"x-ignore-shared\", "
				  "\"state\": true}]}",
				  -1, error);
	if (!err)
		err = qmp_execute(&guest->qmp, saved ? "migrate" : "migrate-incoming",
				  "{\"uri\": \"fd:state\"}", -1, error);
	if (!err && restored)
		channel_send(&channel, restored->chars, restored->len);
	if (!err)
		serve_migration(&channel, saved);
	channel_close(&channel);
	return err ? err : await_status(guest, "query-migrate", "completed", error);
}

static int save(struct machine *machine, struct link *link, struct error *error)
{
	struct snapshot *snapshot = machine->snapshot;
	struct guest *guest = (struct guest *)link;
	int err = qmp_execute(&guest->qmp, "stop", NULL, -1, error);

	if (!err) {
		/* Code that ran while booting must not count as covered by a test. */
		coverage_tap_discard(&guest->tap);
		err = migrate(guest, &snapshot->device_state, NULL, error);
	}
	if (err)
		guest_quote_qemu(link, error);
	return err;
}

static int restore(const struct machine *machine, struct link **link, struct error *error)
{
	const struct snapshot *snapshot = machine->snapshot;
	int err = start(machine, true, link, error);
	struct guest *guest = (struct guest *)*link;

	if (err)
		return err;
	/* Without this QEMU announces the migrated MAC address, in frames that the guest never
	 * sent. */
	err = qmp_execute(&guest->qmp, "migrate-set-parameters", "{\"announce-rounds\": 0}", -1,
			  error);
	if (!err)
		err = migrate(guest, NULL, &snapshot->device_state, error);
	if (!err)
		err = qmp_execute(&guest->qmp, "cont", NULL, -1, error);
	if (!err)
		err = await_status(guest, "query-status", "running", error);
	if (err)
		abandon(link, error);
	return err;
}

static void free_snapshot(struct machine *machine)
{
	struct snapshot *snapshot = machine->snapshot;

	close(snapshot->memory);
	text_free(&snapshot->device_state);
	free(snapshot);
}

const struct machine_ops qemu_ops = {
	boot, save, restore, free_snapshot, guest_write_port, guest_watch, guest_quote_qemu,
};
