// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/kernel_watch.h"

#include <string.h>

static const struct {
	const char *start;
	bool timeout;
} faults[] = {
	{ "BUG: workqueue lockup", true },
	{ "BUG:", false },
	{ "BUG ", false }, /* SLUB's reports */
	{ "kernel BUG at", false },
	{ "WARNING: CPU:", false },
	{ "WARNING: at ", false },
	{ "WARNING: drivers/", false },	 /* WARN() names its file first since Linux 6.19 */
	{ "WARNING: possible ", false }, /* lockdep */
	{ "WARNING: inconsistent lock state", false },
	{ "WARNING: suspicious RCU usage", false },
	{ "WARNING: bad unlock balance", false },
	{ "WARNING: held lock freed", false },
	{ "WARNING: lock held when returning", false },
	{ "------------[ cut here ]", false },
	{ "Oops", false },
	{ "general protection fault", false },
	{ "Unable to handle kernel", false },
	{ "Kernel panic", false },
	{ "UBSAN:", false },
	{ "INFO: task ", true },
	{ "watchdog: BUG: soft lockup", true },
	{ "rcu: INFO: rcu_", true },
};

/* Consoles put "[ time]" and perhaps "[ caller]" first. */
static const char *skip_prefixes(const char *line)
{
	while (*line == '[' && strchr(line, ']'))
		line = strchr(line, ']') + 1;
	return line + (*line == ' ');
}

void kernel_watch_line(struct kernel_watch *watch, const char *line)
{
	line = skip_prefixes(line);
	/* "cut here" is sure to be a fault, but a later line says which. */
	if (watch->fault.len && watch->fault.chars[0] != '-')
		return;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (strncmp(line, faults[i].start, strlen(faults[i].start)) != 0)
			continue;
		text_free(&watch->fault);
		text_add(&watch->fault, "%.200s", line);
		watch->fault_is_a_timeout = faults[i].timeout;
		return;
	}
}

void kernel_watch_console(struct kernel_watch *watch, const char *chars, size_t len)
{
	const char *line;

	while ((line = lines_next(&watch->console, &chars, &len))) {
		if (watch->log.len < KERNEL_LOG_MAX_SIZE)
			text_add(&watch->log, "%s\n", line);
		kernel_watch_line(watch, line);
	}
}

void kernel_watch_free(struct kernel_watch *watch)
{
	text_free(&watch->log);
	text_free(&watch->fault);
}
