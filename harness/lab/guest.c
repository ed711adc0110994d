// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Starting, saving, restoring and ending QEMU. */
#include "lab/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "os/clock.h"
#include "os/process.h"

#define MIGRATION_LIMIT (60 * SEC)

/* QEMU's descriptors. */
enum {
	FD_OUTPUT = 1,
	FD_ERRORS,
	FD_NETWORK,
	FD_AGENT,
	FD_CONSOLE,
	FD_QMP,
	FD_KERNEL,
	FD_INITRAMFS,
	FD_MEMORY,
	FD_COVERAGE,
	FD_COUNT
};

/*
 * SLUB checks every object and records who allocated it. A panic ends QEMU at once, and an NMI
 * from us becomes one, with a trace. Expedited RCU lets teardown finish in milliseconds. The
 * timer checks are off because emulation on a busy machine fails them. Routing interrupts through
 * ACPI would take half of an emulated boot, and time out under KASAN.
 */
#define KERNEL_ARGUMENTS                                                                          \
	"console=ttyS0 ignore_loglevel slub_debug=FZPU panic=-1 unknown_nmi_panic=1 nokaslr "     \
	"rcupdate.rcu_expedited=1 no_timer_check tsc=reliable mitigations=off cryptomgr.notests " \
	"net.ifnames=0 reboot=t acpi=noirq"

static void add_option(struct command *command, const char *option, char *value)
{
	command_add(command, "%s", option);
	command_add(command, "%s", value);
	free(value);
}

static char *kernel_arguments(const struct machine *machine)
{
	const struct net_identity *identity = &machine->identity;
	struct text arguments = { 0 };

	text_add(&arguments, KERNEL_ARGUMENTS " ipv4=");
	ip_addr_print(&arguments, &identity->v4);
	text_add(&arguments, " ipv6=");
	ip_addr_print(&arguments, &identity->v6);
	text_add(&arguments, " vlan=%d vlan_ipv4=", NET_VLAN_ID);
	ip_addr_print(&arguments, &identity->vlan_v4);
	return text_take(&arguments);
}

static void add_devices(struct command *command, const struct net_mac *mac)
{
	const uint8_t *m = mac->bytes;

	add_option(command, "-netdev", text_format("socket,id=net,fd=%d", FD_NETWORK));
	/* The filter of VLANs would not survive the snapshot. */
	add_option(command, "-device",
		   text_format("virtio-net-pci,netdev=net,romfile=,ctrl_vlan=off,"
			       "mac=%02x:%02x:%02x:%02x:%02x:%02x",
			       m[0], m[1], m[2], m[3], m[4], m[5]));
	add_option(command, "-chardev", text_format("socket,id=agent,fd=%d", FD_AGENT));
	add_option(command, "-device", text_format("virtio-serial-pci,max_ports=2"));
	add_option(command, "-device", text_format("virtserialport,chardev=agent,name=agent"));
	add_option(command, "-chardev", text_format("socket,id=console,fd=%d", FD_CONSOLE));
	add_option(command, "-serial", text_format("chardev:console"));
	add_option(command, "-chardev", text_format("socket,id=qmp,fd=%d", FD_QMP));
	add_option(command, "-mon", text_format("chardev=qmp,mode=control"));
}

static void describe(struct command *command, const struct machine *machine, bool restoring)
{
	command_add(command, "qemu-system-x86_64");
	command_add(command, "-nodefaults");
	command_add(command, "-no-user-config");
	command_add(command, "-no-reboot");
	add_option(command, "-display", text_format("none"));
	add_option(command, "-machine", text_format("pc,memory-backend=ram"));
	add_option(command, "-accel", text_format(machine->kvm ? "kvm" : "tcg"));
	if (machine->kvm)
		add_option(command, "-cpu", text_format("host"));
	add_option(command, "-smp", text_format("%u", machine->cpus));
	add_option(
		command, "-m",
		text_format("%zuM%s", GUEST_MEMORY >> 20, machine->coverage ? ",maxmem=1G" : ""));
	/* A restored guest maps the booted one's memory privately, so it starts without a copy. */
	add_option(command, "-object",
		   text_format(
			   "memory-backend-file,id=ram,size=%zu,mem-path=/proc/self/fd/%d,share=%s",
			   GUEST_MEMORY, FD_MEMORY, restoring ? "off" : "on"));
	add_devices(command, &machine->identity.mac);
	/* Only its memory is used. Unlike ivshmem's, that has its address before the guest is
	 * restored. */
	if (machine->coverage) {
		add_option(command, "-object",
			   text_format("memory-backend-file,id=cover,size=%d,mem-path=/proc/self/"
				       "fd/%d,share=on",
				       COVER_REGION_SIZE, FD_COVERAGE));
		add_option(command, "-device",
			   text_format("virtio-pmem-pci,memdev=cover,memaddr=%llu",
				       COVER_REGION_ADDRESS));
	}
	add_option(command, "-kernel", text_format("/proc/self/fd/%d", FD_KERNEL));
	add_option(command, "-append", kernel_arguments(machine));
	if (restoring)
		add_option(command, "-incoming", text_format("defer"));
	else
		add_option(command, "-initrd", text_format("/proc/self/fd/%d", FD_INITRAMFS));
}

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
		describe(&command, machine, restoring);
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

static struct guest *give_up(struct guest *guest, struct text *why)
{
	char output[1024];
	ssize_t len =
		recv(guest->channels[CHANNEL_QEMU_OUTPUT].fd, output, sizeof(output), MSG_DONTWAIT);

	if (len > 0) {
		text_add(why, ": ");
		text_add_printable(why, output, len - (output[len - 1] == '\n'));
	}
	guest_end(&guest->link);
	return NULL;
}

static struct guest *start(const struct machine *machine, bool restoring, struct text *why)
{
	struct guest *guest = alloc_zeroed(sizeof(*guest));
	int err;

	guest_link_init(guest);
	err = spawn(guest, machine, restoring);
	if (err)
		text_add(why, "cannot start QEMU: %s", strerror(-err));
	if (err || qmp_do(&guest->qmp, "qmp_capabilities", NULL, -1, why))
		return give_up(guest, why);
	return guest;
}

struct guest *guest_boot(const struct machine *machine, struct text *why)
{
	return start(machine, false, why);
}

static int await_status(struct guest *guest, const char *query, const char *wanted,
			struct text *why)
{
	for (nsec_t deadline = clock_now() + MIGRATION_LIMIT; clock_now() < deadline;
	     usleep(2000)) {
		json_t *answer = qmp_ask(&guest->qmp, query, NULL, -1, why);
		const char *status = json_string_value(json_object_get(answer, "status"));
		bool reached = status && !strcmp(status, wanted);
		bool failed = status && !strcmp(status, "failed");

		json_decref(answer);
		if (reached || why->len)
			return reached ? 0 : -EIO;
		if (failed)
			break;
	}
	text_add(why, "QEMU could not transfer the guest's snapshot");
	return -EIO;
}

/* Moves the state of the devices. Memory stays where it is. */
static int migrate(struct guest *guest, const char *command, int state, struct text *why)
{
	/* Opened anew for a file position of its own. */
	char *path = text_format("/proc/self/fd/%d", state);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	bool failed = qmp_do(&guest->qmp, "migrate-set-capabilities",
			     "{\"capabilities\": [{\"capability\": \"x-ignore-shared\", \"state\": "
			     "true}]}",
			     -1, why) ||
		      qmp_do(&guest->qmp, "getfd", "{\"fdname\": \"state\"}", fd, why) ||
		      qmp_do(&guest->qmp, command, "{\"uri\": \"fd:state\"}", -1, why) ||
		      await_status(guest, "query-migrate", "completed", why);

	if (fd >= 0)
		close(fd);
	free(path);
	return failed ? -EIO : 0;
}

int guest_save(struct guest *guest, const struct machine *machine, struct text *why)
{
	if (qmp_do(&guest->qmp, "stop", NULL, -1, why))
		return -EIO;
	/* What booting has reached is no test's doing. */
	coverage_tap_discard(&guest->tap);
	return migrate(guest, "migrate", machine->device_state, why);
}

struct guest *guest_restore(const struct machine *machine, struct text *why)
{
	struct guest *guest = start(machine, true, why);

	if (!guest)
		return NULL;
	/* Without this QEMU announces the migrated MAC address, in frames that the guest never
	 * sent. */
	if (qmp_do(&guest->qmp, "migrate-set-parameters", "{\"announce-rounds\": 0}", -1, why) ||
	    migrate(guest, "migrate-incoming", machine->device_state, why) ||
	    qmp_do(&guest->qmp, "cont", NULL, -1, why) ||
	    await_status(guest, "query-status", "running", why))
		return give_up(guest, why);
	return guest;
}
