// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The one real boot: wait for the agent, check what is running, and take the snapshot. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "instruments/kernel_watch.h"
#include "lab/lab.h"
#include "os/clock.h"
#include "target/agent_client.h"

#define BOOT_LIMIT (300 * SEC)
#define KVM_SILENCE_LIMIT (20 * SEC)
#define LINES_SHOWN 25

struct boot {
	struct guest *guest;
	struct agent_client agent;
	struct kernel_watch kernel;
	nsec_t start;
	bool kvm;
	struct text *why;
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
	kernel_watch_console(&((struct boot *)boot)->kernel, chars, len);
}

static void add_last_lines(struct text *out, const struct text *log)
{
	if (log->len)
		text_add(out, ". Its console ends:\n");
	text_add_last_lines(out, log, LINES_SHOWN);
}

static bool pump(struct boot *boot)
{
	const struct link_listener listener = { ignore_frame, on_agent, on_console, boot };
	struct link *link = &boot->guest->link;
	int err = link->wait(link, clock_now() + SEC, &listener);
	bool silent_kvm = boot->kvm && !boot->kernel.log.len;

	if (!err && !boot->agent.error.len &&
	    clock_now() - boot->start < (silent_kvm ? KVM_SILENCE_LIMIT : BOOT_LIMIT))
		return true;
	text_add(boot->why, "the guest %s while booting",
		 err			 ? "stopped"
		 : boot->agent.error.len ? "lost its agent"
					 : "hung");
	if (boot->guest->qemu_output.len)
		text_add(boot->why, " (QEMU said: %.*s)",
			 (int)strcspn(boot->guest->qemu_output.chars, "\n"),
			 boot->guest->qemu_output.chars);
	add_last_lines(boot->why, &boot->kernel.log);
	return false;
}

static const struct line *await(struct boot *boot, size_t tag)
{
	while (!agent_client_reply(&boot->agent, tag))
		if (!pump(boot))
			return NULL;
	return agent_client_reply(&boot->agent, tag);
}

static bool succeeds(struct boot *boot, const char *verb, const char *otherwise)
{
	const struct line *reply = await(boot, agent_client_call(&boot->agent, "%s", verb));

	if (reply && line_number(reply, "error", 0)) {
		text_add(boot->why, "%s: %s", otherwise,
			 strerror((int)line_number(reply, "error", 0)));
		add_last_lines(boot->why, &boot->kernel.log);
	}
	return !boot->why->len;
}

static bool is_running(struct boot *boot, const struct line *built)
{
	const char *module = line_value(built, "module"), *wanted = line_value(built, "build_id");
	const struct line *reply =
		await(boot, module ? agent_client_call(&boot->agent, "build_id module=%s", module)
				   : agent_client_call(&boot->agent, "build_id"));
	const char *running = reply ? line_value(reply, "build_id") : NULL;

	if (reply && (!running || strcmp(running, wanted) != 0))
		text_add(boot->why,
			 "the guest does not run %s: its build id is %s, and the guest has %s%s",
			 line_value(built, "text"), *wanted ? wanted : "missing",
			 running ? running : "none",
			 module ? "" : ". Is bzImage older than vmlinux?");
	return !boot->why->len;
}

/* A kernel without kprobes is still worth testing. */
static bool start_probes(struct boot *boot, const char *call)
{
	const struct line *reply =
		call ? await(boot, agent_client_call(&boot->agent, "%s", call)) : NULL;
	struct text why = { 0 };

	if (reply && line_number(reply, "error", 0)) {
		agent_client_explain_trace(reply, &why);
		fprintf(stderr, "rdmadrill: the iwcm rules go unchecked, since %s\n",
			text_str(&why));
	}
	text_free(&why);
	return !boot->why->len;
}

static bool locate_sections(struct boot *boot, struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->section_count && !boot->why->len; i++) {
		struct coverage_section *section = &coverage->sections[i];
		const struct line *reply =
			await(boot, agent_client_call(&boot->agent, "section module=%s name=%s",
						      section->module, section->name));

		section->address = reply ? (uint32_t)line_number(reply, "address", 0) : 0;
		if (reply && !section->address)
			text_add(boot->why, "the guest does not say where %s is loaded",
				 section->module);
	}
	return !boot->why->len;
}

static bool check_guest(struct boot *boot, struct lab *lab)
{
	for (size_t i = 0; i < lab->fact_count; i++)
		if (!strcmp(line_command(&lab->facts[i]), "built") &&
		    !is_running(boot, &lab->facts[i]))
			return false;
	if (!succeeds(boot, "describe", "the agent cannot open the RDMA device"))
		return false;
	lab->description = *agent_client_reply(&boot->agent, boot->agent.call_count);
	if (!locate_sections(boot, &lab->coverage) || !start_probes(boot, lab->trace_call) ||
	    !succeeds(boot, "sync", "the agent does not work") ||
	    !succeeds(boot, "baseline", "the guest does not show its drivers' allocations") ||
	    !succeeds(boot, "sync", "the agent does not work"))
		return false;
	if (!boot->kernel.fault.len)
		return true;
	text_add(boot->why, "the kernel reported a fault before any test: %s",
		 text_str(&boot->kernel.fault));
	add_last_lines(boot->why, &boot->kernel.log);
	return false;
}

int lab_boot(struct lab *lab, struct text *why)
{
	struct boot boot = { .start = clock_now(), .kvm = lab->machine.kvm, .why = why };
	int err = -ENODEV;

	boot.guest = guest_boot(&lab->machine, why);
	if (!boot.guest)
		return err;
	boot.agent.link = &boot.guest->link;
	while (!boot.agent.greeted && pump(&boot))
		;
	if (boot.agent.greeted)
		err = check_guest(&boot, lab) ? guest_save(boot.guest, &lab->machine, why) : -EIO;
	guest_end(&boot.guest->link);
	agent_client_free(&boot.agent);
	kernel_watch_free(&boot.kernel);
	return err;
}
