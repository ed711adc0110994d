// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/boot.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "instruments/kernel_log.h"
#include "lab/guest.h"
#include "lab/guest_link.h"
#include "os/clock.h"
#include "target/agent_client.h"

#define BOOT_TIMEOUT (300 * SEC)
#define KVM_SILENCE_TIMEOUT (20 * SEC)
#define LINES_SHOWN 25

struct boot {
	struct guest *guest;
	struct agent_client agent;
	struct kernel_log kernel;
	nsec_t start;
	bool kvm;
};

static void ignore_frame(void *owner, const uint8_t *frame, size_t len)
{
}

static void on_agent(void *boot, const char *chars, size_t len)
{
	agent_client_input(&((struct boot *)boot)->agent, chars, len);
}

static void on_console(void *boot, const char *chars, size_t len)
{
	kernel_log_add_console(&((struct boot *)boot)->kernel, chars, len);
}

/* Adds the end of the console to the message, and returns the error's code. */
static int quote_console(const struct boot *boot, struct error *error)
{
	struct text end = { 0 };

	text_add_last_lines(&end, &boot->kernel.text, LINES_SHOWN);
	if (boot->kernel.text.len)
		error_append(error, ". Its console ends:\n%s", text_str(&end));
	text_free(&end);
	return error->code;
}

static int poll_guest(struct boot *boot, struct error *error)
{
	const struct link_listener listener = { ignore_frame, on_agent, on_console, boot };
	struct link *link = &boot->guest->link;
	int err = link->wait(link, clock_now() + SEC, &listener);
	bool silent_kvm = boot->kvm && !boot->kernel.text.len;

	if (!err && !boot->agent.error.code &&
	    clock_now() - boot->start < (silent_kvm ? KVM_SILENCE_TIMEOUT : BOOT_TIMEOUT))
		return 0;
	error_set(error, -EIO, "the guest %s while booting",
		  err			   ? "stopped"
		  : boot->agent.error.code ? "lost its agent"
					   : "hung");
	quote_console(boot, error);
	return guest_quote_qemu(boot->guest, error);
}

static int await_reply(struct boot *boot, size_t tag, const struct line **reply,
		       struct error *error)
{
	int err = 0;

	while (!err && !(*reply = agent_client_reply(&boot->agent, tag)))
		err = poll_guest(boot, error);
	return err;
}

/* @failure starts the message if the agent answers with an error. */
static int call_agent(struct boot *boot, const char *command, const char *failure,
		      struct error *error)
{
	const struct line *reply;
	int err = await_reply(boot, agent_client_call(&boot->agent, "%s", command), &reply, error);

	if (err || !line_number(reply, "error", 0))
		return err;
	error_set(error, -EIO, "%s: %s", failure, strerror((int)line_number(reply, "error", 0)));
	return quote_console(boot, error);
}

static int check_build_id(struct boot *boot, const struct line *built, struct error *error)
{
	const char *module = line_value(built, "module"), *wanted = line_value(built, "build_id");
	size_t tag = module ? agent_client_call(&boot->agent, "build_id module=%s", module)
			    : agent_client_call(&boot->agent, "build_id");
	const struct line *reply;
	const char *running;
	int err = await_reply(boot, tag, &reply, error);

	if (err)
		return err;
	running = line_value(reply, "build_id");
	if (running && !strcmp(running, wanted))
		return 0;
	return error_set(error, -EIO,
			 "the guest does not run %s: its build id is %s, and the guest has %s%s",
			 line_value(built, "text"), *wanted ? wanted : "missing",
			 running ? running : "none",
			 module ? "" : ". Is bzImage older than vmlinux?");
}

static int start_probes(struct boot *boot, const char *call, struct error *error)
{
	const struct line *reply;
	struct error reason;
	int err = await_reply(boot, agent_client_call(&boot->agent, "%s", call), &reply, error);

	/* A kernel without kprobes is still worth testing. */
	if (!err && agent_client_check_trace(reply, &reason))
		fprintf(stderr, "rdmadrill: the iwcm rules go unchecked, since %s\n",
			reason.message);
	return err;
}

/* A kernel that cannot trace them only has each of its hangs waited out. */
static int start_timers(struct boot *boot, struct error *error)
{
	const struct line *reply;

	return await_reply(boot, agent_client_call(&boot->agent, "timers"), &reply, error);
}

static int locate_section(struct boot *boot, struct coverage_section *section, struct error *error)
{
	size_t tag = agent_client_call(&boot->agent, "section module=%s name=%s", section->module,
				       section->name);
	const struct line *reply;
	int err = await_reply(boot, tag, &reply, error);

	if (err)
		return err;
	section->address = (uint32_t)line_number(reply, "address", 0);
	if (!section->address)
		return error_set(error, -EIO, "the guest does not say where %s is loaded",
				 section->module);
	return 0;
}

static int check_guest(struct boot *boot, struct lab *lab, struct error *error)
{
	int err = 0;

	for (size_t i = 0; i < lab->fact_count && !err; i++)
		if (!strcmp(line_command(&lab->facts[i]), "built"))
			err = check_build_id(boot, &lab->facts[i], error);
	if (!err)
		err = call_agent(boot, "describe", "the agent cannot open the RDMA device", error);
	if (err)
		return err;
	lab->description = *agent_client_reply(&boot->agent, boot->agent.call_count);
	for (size_t i = 0; i < lab->coverage.section_count && !err; i++)
		err = locate_section(boot, &lab->coverage.sections[i], error);
	if (!err && lab->trace_call)
		err = start_probes(boot, lab->trace_call, error);
	if (!err && lab->traces_timers)
		err = start_timers(boot, error);
	if (!err)
		err = call_agent(boot, "sync", "the agent does not work", error);
	if (!err)
		err = call_agent(boot, "baseline",
				 "the guest does not show its drivers' allocations", error);
	if (!err)
		err = call_agent(boot, "sync", "the agent does not work", error);
	if (err || !boot->kernel.report.title.len)
		return err;
	error_set(error, -EIO, "the kernel reported a fault before any test: %s",
		  text_str(&boot->kernel.report.title));
	return quote_console(boot, error);
}

int lab_boot(struct lab *lab, struct error *error)
{
	struct boot boot = { .start = clock_now(), .kvm = lab->machine.kvm };
	int err = 0;

	if (guest_boot(&lab->machine, &boot.guest, error))
		return error->code = -ENODEV;
	boot.agent.link = &boot.guest->link;
	while (!boot.agent.greeted && !err)
		err = poll_guest(&boot, error);
	if (!boot.agent.greeted)
		err = error->code = -ENODEV;
	if (!err)
		err = check_guest(&boot, lab, error);
	if (!err)
		err = guest_save(boot.guest, &lab->machine, error);
	guest_end(&boot.guest->link);
	agent_client_free(&boot.agent);
	kernel_log_free(&boot.kernel);
	return err;
}
