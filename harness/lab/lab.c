// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/lab.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "target/lines.h"

#define EXIT_BAD_INPUT 2
#define EXIT_EXPLAINED 3
#define SLOW_KERNEL_SCALE 4

static void add_list(struct command *command, const char *kind, const struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		command_add(command, "%s=%s", kind, list->items[i]);
}

static void describe_script(struct command *command, const struct lab_options *options)
{
	command_add(command, "%s/lab/scripts/prepare", options->data_directory);
	command_add(command, "%s", options->agent);
	command_add(command, "%s", options->driver);
	command_add(command, "%s", options->kernel ? options->kernel : "");
	command_add(command, "%s", options->source ? options->source : "");
	command_add(command, "%u", options->cpus);
	command_add(command, "%s", options->refresh ? "yes" : "");
	command_add(command, "%s", options->for_building ? "yes" : "");
	command_add(command, "%s", options->command ? options->command : "");
	if (options->instrumented)
		command_add(command, "instrumented=yes");
	if (options->guest)
		command_add(command, "guest=%s", options->guest);
	if (options->export)
		command_add(command, "export=%s", options->export);
	add_list(command, "module", &options->modules);
	add_list(command, "file", &options->files);
	add_list(command, "extra", &options->extras);
}

static void read_facts(struct lab *lab, int fd)
{
	struct pollfd fds[] = { { fd, POLLIN, 0 }, { interrupt_fd(), POLLIN, 0 } };
	struct text output = { 0 };
	char block[4096], *rest;
	ssize_t len = 1;

	while (len > 0 && !interrupt_signal()) {
		if (poll(fds, ARRAY_SIZE(fds), -1) <= 0 || !fds[0].revents)
			continue;
		len = read(fd, block, sizeof(block));
		text_add_raw(&output, block, MAX(len, 0));
	}
	for (char *line = output.len ? strtok_r(output.chars, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest))
		line_parse(ARRAY_PUSH(lab->facts, lab->fact_count), line);
	text_free(&output);
}

static int prepare(struct lab *lab, const struct lab_options *options)
{
	struct command command = { 0 };
	int facts[2], status;
	pid_t pid;

	if (pipe2(facts, O_CLOEXEC)) {
		perror("rdmadrill: cannot make a pipe");
		return -EIO;
	}
	describe_script(&command, options);
	pid = process_start(
		&command,
		(int[]){ -1, facts[1], STDERR_FILENO, lab->machine.initramfs, lab->machine.kernel },
		5, SIGTERM);
	close(facts[1]);
	read_facts(lab, facts[0]);
	close(facts[0]);
	if (pid > 0 && interrupt_signal())
		kill(-pid, SIGTERM);
	status = pid > 0 ? process_reap(pid) : -1;
	if (status && status != EXIT_BAD_INPUT && status != EXIT_EXPLAINED && !interrupt_signal())
		fprintf(stderr, "rdmadrill: %s failed with status %d\n", command.words[0], status);
	command_free(&command);
	if (status == EXIT_BAD_INPUT)
		return -EINVAL;
	return status ? -EIO : 0;
}

const char *lab_fact(const struct lab *lab, const char *kind)
{
	for (size_t i = 0; i < lab->fact_count; i++)
		if (!strcmp(line_command(&lab->facts[i]), kind))
			return line_value(&lab->facts[i], "text");
	return NULL;
}

static int read_sites(struct lab *lab)
{
	const char *path = lab_fact(lab, "sites");
	int err = path ? coverage_read_sites(&lab->coverage, path) : -ENOENT;

	lab->machine.coverage = &lab->coverage;
	if (err)
		fprintf(stderr,
			"rdmadrill: cannot read the drivers' list of instrumented places: %s\n",
			strerror(-err));
	return err ? -EIO : 0;
}

/* Some sandboxes offer /dev/kvm without a CPU that can back it. */
static bool kvm_is_worth_trying(void)
{
	FILE *cpus = access("/dev/kvm", R_OK | W_OK) ? NULL : fopen("/proc/cpuinfo", "re");
	bool capable = false;
	char word[64];

	while (cpus && !capable && fscanf(cpus, "%63s", word) == 1)
		capable = !strcmp(word, "vmx") || !strcmp(word, "svm");
	if (cpus)
		fclose(cpus);
	return capable;
}

static int boot(struct lab *lab, bool kvm, const char *driver)
{
	struct text why = { 0 };
	int err;

	lab->machine.kvm = kvm;
	fprintf(stderr, "rdmadrill: booting Linux %s with %s (%s, %u CPU%s)\n",
		lab_fact(lab, "release"), driver, kvm ? "KVM" : "emulated", lab->machine.cpus,
		lab->machine.cpus > 1 ? "s" : "");
	err = lab_boot(lab, &why);
	if (err && !interrupt_signal())
		fprintf(stderr, "rdmadrill: %s\n", text_str(&why));
	text_free(&why);
	return err;
}

static int open_link(const struct target *target, struct link **link, struct error *error)
{
	struct text why = { 0 };
	struct guest *guest = guest_restore(target->backend, &why);
	int err = guest ? 0 : error_set(error, -EIO, "%s", text_str(&why));

	*link = guest ? &guest->link : NULL;
	text_free(&why);
	return err;
}

struct target lab_target(const char *driver)
{
	struct target target =
		target_on_own_segment(driver, strcmp(driver, "siw") ? WIRE_IBCM : WIRE_IWARP);

	target.checks_memory = target.idles = true;
	if (!strcmp(driver, "ucm"))
		target.capabilities ^= CAPABILITY_APIS | BIT(CAPABILITY_RESOURCES);
	return target;
}

int lab_open(struct lab *lab, const struct lab_options *options)
{
	bool may_choose = options->accelerator == LAB_ANY_ACCELERATOR;
	bool kvm = may_choose ? kvm_is_worth_trying() : options->accelerator == LAB_KVM;
	struct machine *machine = &lab->machine;
	int err;

	*lab = (struct lab){ .target = lab_target(options->driver),
			     .trace_call = options->trace_call,
			     .data_directory = alloc_string(options->data_directory) };
	lab->target.open = open_link;
	lab->target.backend = machine;
	*machine = (struct machine){ .kernel = memfd_create("kernel", MFD_CLOEXEC),
				     .initramfs = memfd_create("initramfs", MFD_CLOEXEC),
				     .memory = memfd_create("memory", MFD_CLOEXEC),
				     .device_state = memfd_create("devices", MFD_CLOEXEC),
				     .cpus = options->cpus,
				     .identity = lab->target.device };
	if (machine->device_state < 0 || ftruncate(machine->memory, GUEST_MEMORY)) {
		perror("rdmadrill: cannot make the guest's memory");
		return -EIO;
	}

	err = prepare(lab, options);
	if (lab_fact(lab, "slow"))
		lab->target.time_percent *= SLOW_KERNEL_SCALE;
	if (!err && options->instrumented)
		err = read_sites(lab);
	if (!err)
		err = boot(lab, kvm, options->driver);
	if (err == -ENODEV && kvm && may_choose && !interrupt_signal())
		err = boot(lab, false, options->driver);
	return err == -ENODEV ? -EIO : err;
}

void lab_close(struct lab *lab)
{
	close(lab->machine.kernel);
	close(lab->machine.initramfs);
	close(lab->machine.memory);
	close(lab->machine.device_state);
	coverage_free(&lab->coverage);
	free(lab->data_directory);
	free(lab->facts);
}
