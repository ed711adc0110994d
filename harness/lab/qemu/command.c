// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "lab/qemu/command.h"

#include <stdlib.h>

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

/*
 * The guest runs the host's libraries, which may be built for x86-64-v2 or v3. Unlike "max", this
 * is the same CPU on every QEMU. Without xsaveopt, QEMU 7.2 does not let Linux turn xsave on.
 */
#define EMULATED_CPU                             \
	"qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt," \
	"+avx,+avx2,+bmi1,+bmi2,+f16c,+fma,+abm,+movbe,+xsave,+xsaveopt"

static void add_option(struct command *command, const char *option, char *value)
{
	command_add(command, "%s", option);
	command_add(command, "%s", value);
	free(value);
}

static char *kernel_arguments(const struct machine *machine)
{
	struct text arguments = { 0 };

	text_add(&arguments, KERNEL_ARGUMENTS);
	machine_add_addresses(machine, &arguments);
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
	add_option(command, "-qmp", text_format("chardev:qmp"));
}

void qemu_command_build(struct command *command, const struct machine *machine, bool restoring)
{
	command_add(command, "%s", machine->qemu);
	command_add(command, "-nodefaults");
	command_add(command, "-no-user-config");
	command_add(command, "-no-reboot");
	add_option(command, "-display", text_format("none"));
	add_option(command, "-machine", text_format("pc,memory-backend=ram"));
	add_option(command, "-accel", text_format(machine->kvm ? "kvm" : "tcg"));
	add_option(command, "-cpu", text_format(machine->kvm ? "host" : EMULATED_CPU));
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
