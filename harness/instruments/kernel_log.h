/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Keeps a device's kernel log, and reads faults from it. No other file parses a kernel's text. */

#include "instruments/fault.h"
#include "target/lines.h"

#define KERNEL_LOG_MAX_SIZE ((size_t)4 << 20)

/* A zeroed struct is an empty log. */
struct kernel_log {
	struct text text;
	const struct report_form *form; /* of the first report, or null */
	struct text title;		/* that report's first line */
	struct lines console;
};

/* Takes characters in any pieces. It scans each whole line, and keeps it. */
void kernel_log_add_console(struct kernel_log *log, const char *chars, size_t len);
/* Looks for the start of a report, without keeping the line. */
void kernel_log_scan_line(struct kernel_log *log, const char *line);
void kernel_log_keep_line(struct kernel_log *log, const char *line);
/* Whether the report comes from a watchdog. A frozen virtual machine prints those too. */
bool kernel_log_reports_timeout(const struct kernel_log *log);
/* Sets the fault's kind, title and bug type. The log must have a report. */
void kernel_log_read_report(const struct kernel_log *log, struct fault *fault);
/* Adds the frames from the fault's title on, or those of the whole log if it is not there. */
void kernel_log_read_stack(const struct kernel_log *log, struct fault *fault);
void kernel_log_free(struct kernel_log *log);

/* These take the `text` of the agent's replies to `blocked` and `health`. */
void kernel_log_keep_blocked(struct kernel_log *log, const char *frames);
void kernel_log_read_leaks(const char *leaks, struct fault *fault);
