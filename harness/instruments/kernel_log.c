// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/kernel_log.h"

#include <fnmatch.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instruments/first_release.h"
#include "instruments/log_prefix.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define LONGEST_TITLE 200
#define ROOM_FOR_REPORT ((size_t)1 << 20) /* beyond KERNEL_LOG_MAX_SIZE */
#define OOPS_COUNT " \\[#[0-9]+]"

/*
 * How the first line of a report starts, as an extended regular expression. The first row that
 * fits is taken. Drivers write "WARNING:" and "INFO:" too, so those rows spell out what follows.
 */
static const struct report_form {
	const char *start;
	const char *bug_type;	/* for a line that goes on with a path; the stack tells more */
	const char *type_after; /* or else the bug type follows this, if the line has it */
	bool hang, timeout;
	bool preamble;	  /* a later line says which report it is */
	bool follows_rip; /* the faulting function is named before it */
} forms[] = {
	/* Watchdogs */
	{ "BUG: workqueue lockup", .timeout = true },
	{ "INFO: task .* (blocked|can't die)", .hang = true, .timeout = true },
	{ "(NMI )?watchdog: BUG: soft lockup", .timeout = true },
	{ "((NMI )?watchdog: )?(CPU[0-9]+: )?Watchdog detected hard LOCKUP", "hard lockup",
	  .timeout = true },
	{ "(watchdog: )?CPU [0-9]+ ((self-)?detected h|H)ard LOCKUP", "hard lockup",
	  .timeout = true },
	{ "(rcu: )?INFO: rcu_[a-z_]+ (self-)?detected", .timeout = true },
	{ "(smp: )?csd: [A-Za-z]+ non-responsive CSD lock", "csd lock", .timeout = true },
	{ "unregister_netdevice: waiting for", "netdev reference", .timeout = true },

	{ "BUG: failure at ", "bug" }, /* User-Mode Linux */
	/* Page faults, KASAN, KFENCE, KCSAN, KMSAN, and most checks of locks and pages */
	{ "(\\[ )?BUG:" },
	{ "UBSAN:" },
	{ "BUG [^ ]+( \\(.*\\))?: ", .type_after = "): " }, /* SLUB */
	{ "([kK]ernel )?BUG at ", "bug" },
	{ "Kernel panic - not syncing: (Kernel mode|Kernel tried to access|Segfault with no mm)",
	  .follows_rip = true }, /* User-Mode Linux */
	{ "Kernel panic" },

	/* WARN(), which names its file first since Linux 6.19 */
	{ "WARNING: CPU:", "warning" },
	{ "WARNING: at [^ ]*(\\+0x|:[0-9]|0x[0-9a-f]{8})" },
	{ "WARNING: (\\[.*] )?[^ ]+\\.([chS]|rs):[0-9]+ at ", "warning" },
	{ "WARNING: .* at .*, CPU#[0-9]+: ", "warning" },

	/* lockdep */
	{ "WARNING: possible (circular locking|recursive locking|irq lock inversion)" },
	{ "WARNING: [A-Za-z-]+-safe -> [A-Za-z-]+-unsafe lock order" },
	{ "WARNING: (inconsistent lock state|suspicious RCU usage|chain_key collision)" },
	{ "WARNING: (bad unlock balance|bad contention detected|Nested lock was not taken)" },
	{ "WARNING: (held lock freed|lock held when returning)" },
	{ "WARNING: .*/[0-9]+ still has locks held", "locks still held" },
	{ "INFO: trying to register non-static key" },

	/* Oopses and traps. Older x86 kernels start the line with the trap's name. */
	{ "Oops(: |( - [^:]*)?" OOPS_COUNT ")", .type_after = "Oops: " },
	{ "general protection fault|divide error:|invalid opcode:" },
	{ "[A-Za-z][A-Za-z0-9 -]*: [0-9a-f]{4}" OOPS_COUNT },
	{ "Unable to handle kernel" },
	{ "Internal error: (Oops|.*" OOPS_COUNT ")", .type_after = "Internal error: " }, /* arm64 */
	{ "Kernel BUG" OOPS_COUNT, "bug" },						 /* riscv */

	/* Checks that print neither BUG nor WARNING */
	{ "pagealloc: (memory corruption|single bit error)" },
	{ "(softirq: )?huh, entered softirq", "softirq preempt count" },
	{ "irq [0-9]+: nobody cared" },
	{ "(kmemleak: )?unreferenced object (\\(percpu\\) )?0x", "memory leak" },

	/* The rest may be all that a dying kernel gets out. */
	{ "-{12}\\[ cut here ]", .preamble = true },
	{ "kmemleak: [0-9]+ new suspected memory leaks", "memory leak", .preamble = true },
	{ "kmemleak: (Cannot insert|.* unknown object at) 0x", .preamble = true },
	{ "( ?slab [^ ]+ .*)?list_(add|del) (corruption|double add)", .preamble = true },
	{ "refcount_t: (addition on 0|decrement hit 0|saturated|underflow)", .preamble = true },
	{ "ref_tracker: (reference already released|.* users at)", .preamble = true },
	{ "ODEBUG: [a-z_]+ [a-z ]+ \\(active state", .preamble = true },
	{ "usercopy: Kernel memory [a-z]+ attempt", .preamble = true },
	{ "skbuff: skb_(over|under)_panic", .preamble = true },
	{ "CFI failure at ", .preamble = true },
	{ "(traps: )?PANIC: double fault", .preamble = true },
	{ "kernel tried to execute .* page", .preamble = true },
	{ "mce: \\[Hardware Error]: CPU [0-9]+: Machine Check Exception", .preamble = true },
	{ "SError Interrupt on CPU|Unhandled .* exception on CPU", .preamble = true },
	{ "Insufficient stack space to handle exception", .preamble = true },
	{ "Bad kernel stack pointer|Unrecoverable .*[eE]xception [0-9a-f]+ at ", .preamble = true },
};

/* One for each row, and last one for them all, which spares most lines the others. */
static regex_t compiled[ARRAY_SIZE(forms) + 1];

/* Vendors name their modules as they like, so any module counts as a driver but for these. */
static const char *const other_modules[] = {
	"virtio*",     "*failover", "ipv6", "8021q",	   "garp",    "mrp",  "stp",	"llc",
	"*udp_tunnel", "*crc32*",   "nf_*", "rdmadrill_*", "bonding", "veth", "bridge", "macvlan",
};

static void compile(regex_t *regex, const char *start)
{
	char *anchored = text_format("^(%s)", start);

	if (regcomp(regex, anchored, REG_EXTENDED | REG_NOSUB))
		abort();
	free(anchored);
}

static void compile_forms(void)
{
	struct text all = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		compile(&compiled[i], forms[i].start);
		text_add(&all, "%s%s", i ? "|" : "", forms[i].start);
	}
	compile(&compiled[ARRAY_SIZE(forms)], text_str(&all));
	text_free(&all);
}

static const struct report_form *find_form(const char *message)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, compile_forms);
	if (regexec(&compiled[ARRAY_SIZE(forms)], message, 0, NULL, 0))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (!regexec(&compiled[i], message, 0, NULL, 0))
			return &forms[i];
	return NULL;
}

static bool is_settled(const struct report_start *report)
{
	return report->form && !report->form->preamble;
}

static void set_report(struct report_start *report, const struct report_form *form,
		       const char *message)
{
	report->form = form;
	text_free(&report->title);
	text_add(&report->title, "%.*s", LONGEST_TITLE, message);
}

static void scan(struct report_start *report, const char *line)
{
	const struct report_form *form;
	struct text message = { 0 };
	struct journal_fields fields;

	if (is_settled(report) && !report->in_this_entry)
		return;
	fields = log_add_message(&message, line);
	if (fields.starts_entry)
		report->in_this_entry = report->skips_entry = false;
	report->skips_entry |= fields.from_program;
	/* The journal may say only after a message that it was not the kernel's. */
	if (report->skips_entry && report->in_this_entry)
		set_report(report, NULL, "");
	if (!report->skips_entry && !is_settled(report) && (form = find_form(text_str(&message)))) {
		set_report(report, form, text_str(&message));
		report->in_this_entry = fields.has_message;
	}
	text_free(&message);
}

/* A log that is full loses its older half, until it has a report. */
static void keep(struct kernel_log *log, const char *line)
{
	struct text *text = &log->text;

	if (text->len >= KERNEL_LOG_MAX_SIZE && !is_settled(&log->report)) {
		struct text rest = { 0 };

		text_add(&rest, "(rdmadrill has left out earlier lines)%s",
			 strchrnul(text->chars + text->len / 2, '\n'));
		text_free(text);
		*text = rest;
	}
	if (text->len < KERNEL_LOG_MAX_SIZE + ROOM_FOR_REPORT)
		text_add(text, "%s\n", line);
}

static void add_as_first_release(struct kernel_log *log, const char *line, bool keeps)
{
	static const struct report_form dropped_form = { "" };
	const char *start = is_settled(&log->report) ? NULL : first_release_find_report(line);

	if (keeps && log->text.len < KERNEL_LOG_MAX_SIZE)
		text_add(&log->text, "%s\n", line);
	if (start)
		set_report(&log->report, find_form(start) ? find_form(start) : &dropped_form,
			   start);
}

void kernel_log_add_line(struct kernel_log *log, const char *line, enum log_keeping keeping)
{
	struct text plain = { 0 };

	log_add_colourless(&plain, line);
	scan(log->as_first_release ? &log->todays_report : &log->report, text_str(&plain));
	if (log->as_first_release)
		add_as_first_release(log, line, keeping == KEEP_ALL);
	else if (keeping == KEEP_ALL || (keeping == KEEP_REPORT && log->report.form))
		keep(log, text_str(&plain));
	text_free(&plain);
}

void kernel_log_add_console(struct kernel_log *log, const char *chars, size_t len)
{
	const char *line;

	while ((line = lines_next(&log->console, &chars, &len)))
		kernel_log_add_line(log, line, KEEP_ALL);
}

bool kernel_log_reports_timeout(const struct kernel_log *log)
{
	return log->report.form && log->report.form->timeout;
}

void kernel_log_read_report(const struct kernel_log *log, struct fault *fault)
{
	const struct report_form *form = log->report.form;
	const char *title = text_str(&log->report.title);
	const char *mark = form->type_after ? strstr(title, form->type_after) : NULL;

	fault_set(fault, form->hang ? FAULT_HANG : FAULT_REPORT, "%s", title);
	if (mark || form->bug_type)
		snprintf(fault->bug_type, sizeof(fault->bug_type), "%s",
			 mark ? mark + strlen(form->type_after) : form->bug_type);
}

static bool is_driver(const char *module)
{
	for (size_t i = 0; i < ARRAY_SIZE(other_modules); i++)
		if (!fnmatch(other_modules[i], module, 0))
			return false;
	return *module;
}

/* @offset is the "+0x1a/0x90 [module]" behind @name. */
static struct frame read_frame(const char *name, const char *offset)
{
	const char *module = offset + strcspn(offset, " \n");
	struct frame frame = { .is_caller = false };
	char *size;

	snprintf(frame.function, sizeof(frame.function), "%.*s", (int)strspn(name, NAME_CHARACTERS),
		 name);
	snprintf(frame.symbol, sizeof(frame.symbol), "%.*s", (int)(offset - name), name);
	frame.offset = strtoull(offset + 1, &size, 16);
	frame.size = *size == '/' ? strtoull(size + 1, NULL, 16) : UINT64_MAX;
	if (!strncmp(module, " [", 2))
		snprintf(frame.module, sizeof(frame.module), "%.*s",
			 (int)strspn(module + 2, NAME_CHARACTERS), module + 2);
	frame.in_driver = is_driver(frame.module);
	return frame;
}

static const char *find_in(const char *line, size_t len, const char *word)
{
	return memmem(line, len, word, strlen(word));
}

/* A frame is "name.cold+0x1a/0x90 [module]", behind "? " if it is only a leftover on the stack. */
void kernel_log_read_frames(const char *line, size_t len, struct fault *fault)
{
	bool is_exact = find_in(line, len, "RIP: ") || find_in(line, len, "WARNING: ");

	for (const char *offset = find_in(line, len, "+0x"); offset;
	     offset = find_in(offset + 1, line + len - offset - 1, "+0x")) {
		const char *name = offset;
		struct frame frame;

		while (name > line && strchr(NAME_CHARACTERS ".", name[-1]))
			name--;
		if (!strspn(name, NAME_CHARACTERS) || (name - line >= 2 && name[-2] == '?'))
			continue;
		frame = read_frame(name, offset);
		frame.is_caller = frame.offset && !is_exact;
		fault_add_frame(fault, &frame);
	}
}

static const char *find_start(const struct kernel_log *log, const struct fault *fault)
{
	const char *text = text_str(&log->text), *title = strstr(text, text_str(&fault->title));
	const char *start = title ? title : text;

	if (title && log->report.form && log->report.form->follows_rip)
		for (const char *at = text; (at = strstr(at, "RIP: ")) && at < title; at++)
			start = at;
	return start;
}

void kernel_log_read_stack(const struct kernel_log *log, struct fault *fault)
{
	/* SLUB and KASAN say where an object came from and went. */
	static const char *const headings[][2] = {
		{ "Allocated in ", "allocated" },
		{ "Allocated by ", "allocated" },
		{ "Freed in ", "freed" },
		{ "Freed by ", "freed" },
	};
	static const char *const ends[] = { "---[ end ", "[ cut here ]", "INFO: task ",
					    "related work creation" };
	const char *heading = NULL;
	bool has_ended = false;
	size_t len;

	for (const char *line = find_start(log, fault); *line; line += len + (line[len] == '\n')) {
		size_t first = fault->frame_count;

		len = strcspn(line, "\n");
		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			heading = find_in(line, len, headings[i][0]) ? headings[i][1] : heading;
		for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
			has_ended |= first && find_in(line, len, ends[i]);
		kernel_log_read_frames(line, len, fault);
		if (fault->frame_count > first) {
			fault->frames[first].heading = heading;
			heading = NULL;
		}
		if (!has_ended)
			fault->report_frame_count = fault->frame_count;
	}
}

void kernel_log_free(struct kernel_log *log)
{
	text_free(&log->text);
	text_free(&log->report.title);
	text_free(&log->todays_report.title);
}

/* The frames stand on one line. */
void kernel_log_keep_blocked(struct kernel_log *log, const struct fault *hang, const char *frames)
{
	if (!*frames)
		return;
	text_add(&log->text, "rdmadrill: %s", text_str(&hang->title));
	for (size_t len; *(frames += strspn(frames, " ")); frames += len) {
		len = strcspn(frames, " ");
		text_add(&log->text, "%s %.*s", *frames == '[' ? "" : "\n", (int)len, frames);
	}
	text_add(&log->text, "\n");
}

/* It lists "N from FUNCTION". */
void kernel_log_read_leaks(const char *leaks, struct fault *fault)
{
	fault_set(fault, FAULT_LEAK, "leak: still allocated after teardown: %s", leaks);
	for (const char *from = strstr(leaks, " from "); from; from = strstr(from, " from ")) {
		struct frame frame = { .in_driver = true };

		from += strlen(" from ");
		snprintf(frame.function, sizeof(frame.function), "%.*s",
			 (int)strspn(from, NAME_CHARACTERS), from);
		fault_add_frame(fault, &frame);
	}
}
