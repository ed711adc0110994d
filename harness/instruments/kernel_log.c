// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/kernel_log.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define LONGEST_TITLE 200

/* How the first line of a report looks. The first row that fits is taken. */
static const struct report_form {
	const char *start;
	const char *bug_type;	/* for a line that goes on with a path; the stack tells more */
	const char *type_after; /* or else the bug type follows this, if the line has it */
	bool hang, timeout;
	bool preamble; /* a later line says which report it is */
} forms[] = {
	{ "BUG: workqueue lockup", .timeout = true },
	{ "BUG:" },
	{ "BUG ", .type_after = "): " }, /* SLUB's reports */
	{ "kernel BUG at", "bug" },
	{ "WARNING: CPU:", "warning" },
	{ "WARNING: at " },
	{ "WARNING: drivers/", "warning" }, /* WARN() names its file first since Linux 6.19 */
	{ "WARNING: possible " },	    /* lockdep */
	{ "WARNING: inconsistent lock state" },
	{ "WARNING: suspicious RCU usage" },
	{ "WARNING: bad unlock balance" },
	{ "WARNING: held lock freed" },
	{ "WARNING: lock held when returning" },
	{ "------------[ cut here ]", .preamble = true },
	{ "Oops", .type_after = "Oops: " },
	{ "general protection fault" },
	{ "Unable to handle kernel" },
	{ "Kernel panic" },
	{ "UBSAN:" },
	{ "INFO: task ", .hang = true, .timeout = true },
	{ "watchdog: BUG: soft lockup", .timeout = true },
	{ "rcu: INFO: rcu_", .timeout = true },
};

/* Vendors name their modules as they like, so any module counts as a driver but for these. */
static const char *const other_modules[] = {
	"virtio*",     "*failover", "ipv6", "8021q",	       "garp",	  "mrp",  "stp",    "llc",
	"*udp_tunnel", "*crc32*",   "nf_*", "rdmadrill_cover", "bonding", "veth", "bridge",
};

/* Consoles put "[ time]" and perhaps "[ caller]" first. */
static const char *skip_prefixes(const char *line)
{
	while (*line == '[' && strchr(line, ']'))
		line = strchr(line, ']') + 1;
	return line + (*line == ' ');
}

void kernel_log_scan_line(struct kernel_log *log, const char *line)
{
	if (log->form && !log->form->preamble)
		return;
	line = skip_prefixes(line);
	for (const struct report_form *form = forms; form < forms + ARRAY_SIZE(forms); form++) {
		if (strncmp(line, form->start, strlen(form->start)) != 0)
			continue;
		log->form = form;
		text_free(&log->title);
		text_add(&log->title, "%.*s", LONGEST_TITLE, line);
		return;
	}
}

void kernel_log_keep_line(struct kernel_log *log, const char *line)
{
	if (log->text.len < KERNEL_LOG_MAX_SIZE)
		text_add(&log->text, "%s\n", line);
}

void kernel_log_add_console(struct kernel_log *log, const char *chars, size_t len)
{
	const char *line;

	while ((line = lines_next(&log->console, &chars, &len))) {
		kernel_log_keep_line(log, line);
		kernel_log_scan_line(log, line);
	}
}

bool kernel_log_reports_timeout(const struct kernel_log *log)
{
	return log->form && log->form->timeout;
}

void kernel_log_read_report(const struct kernel_log *log, struct fault *fault)
{
	const struct report_form *form = log->form;
	const char *title = text_str(&log->title);
	const char *mark = form->type_after ? strstr(title, form->type_after) : NULL;

	fault_set(fault, form->hang ? FAULT_HANG : FAULT_REPORT, "%s", title);
	if (mark || form->bug_type)
		snprintf(fault->bug_type, sizeof(fault->bug_type), "%s",
			 mark ? mark + strlen(form->type_after) : form->bug_type);
}

/* @offset is the "+0x1a/0x90 [module]" of a frame. */
static bool is_in_driver(const char *offset)
{
	const char *rest = offset + strcspn(offset, " \n");
	char module[FAULT_NAME_SIZE];

	if (strncmp(rest, " [", 2) != 0 || !strspn(rest + 2, NAME_CHARACTERS))
		return false;
	snprintf(module, sizeof(module), "%.*s", (int)strspn(rest + 2, NAME_CHARACTERS), rest + 2);
	for (size_t i = 0; i < ARRAY_SIZE(other_modules); i++)
		if (!fnmatch(other_modules[i], module, 0))
			return false;
	return true;
}

/* A frame is "name.cold+0x1a/0x90 [module]", behind "? " if it is only a leftover on the stack. */
void kernel_log_read_stack(const struct kernel_log *log, struct fault *fault)
{
	const char *start = strstr(text_str(&log->text), text_str(&fault->title));

	start = start ? start : text_str(&log->text);
	for (const char *offset = strstr(start, "+0x"); offset;
	     offset = strstr(offset + 1, "+0x")) {
		const char *name = offset;
		size_t len;

		while (name > start && strchr(NAME_CHARACTERS ".", name[-1]))
			name--;
		len = strspn(name, NAME_CHARACTERS);
		if (len && (name - start < 2 || name[-2] != '?'))
			fault_add_frame(fault, name, len, is_in_driver(offset));
	}
}

void kernel_log_free(struct kernel_log *log)
{
	text_free(&log->text);
	text_free(&log->title);
}

/* The frames stand on one line, and each ends with its "[module]". */
void kernel_log_keep_blocked(struct kernel_log *log, const char *frames)
{
	for (size_t len; *frames; frames += len) {
		len = strcspn(frames, "]") + !!strchr(frames, ']');
		text_add(&log->text, "%.*s\n", (int)len, frames);
	}
}

/* It lists "N from FUNCTION". */
void kernel_log_read_leaks(const char *leaks, struct fault *fault)
{
	fault_set(fault, FAULT_LEAK, "leak: still allocated after teardown: %s", leaks);
	for (const char *from = strstr(leaks, " from "); from; from = strstr(from, " from ")) {
		from += strlen(" from ");
		fault_add_frame(fault, from, strspn(from, NAME_CHARACTERS), true);
	}
}
