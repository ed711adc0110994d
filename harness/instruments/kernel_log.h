/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Keeps a device's kernel log, and reads faults from it. Only this folder parses a kernel's text.
 */

#include "instruments/fault.h"
#include "target/lines.h"

#define KERNEL_LOG_MAX_SIZE ((size_t)4 << 20)

/* The search for a log's first report. */
struct report_start {
	const struct report_form *form;	 /* null until there is one */
	struct text title;		 /* its first line, without the prefix */
	bool in_this_entry, skips_entry; /* for a journal that gives each field a line */
};

/* A zeroed struct is an empty log. */
struct kernel_log {
	struct text text; /* when it is too long, the part around the report or else the end */
	struct report_start report;
	struct lines console;
	/* For a tape of 0.1.0: the log is read as it was then, and beside that as it is today. */
	bool as_first_release;
	struct report_start todays_report;
};

/* Which lines go into the text. */
enum log_keeping {
	KEEP_NONE,
	KEEP_REPORT,
	KEEP_ALL,
};

/* Takes characters in any pieces. It scans each whole line, and keeps it. */
void kernel_log_add_console(struct kernel_log *log, const char *chars, size_t len);
void kernel_log_add_line(struct kernel_log *log, const char *line, enum log_keeping keeping);
/* Whether the report comes from a watchdog. A frozen virtual machine prints those too. */
bool kernel_log_reports_timeout(const struct kernel_log *log);
/* Sets the fault's kind, title and bug type. The log must have a report. */
void kernel_log_read_report(const struct kernel_log *log, struct fault *fault);
/* Adds the frames from the fault's title on, or those of the whole log if it is not there. */
void kernel_log_read_stack(const struct kernel_log *log, struct fault *fault);
/* Adds those of one line, which is part of a string. */
void kernel_log_read_frames(const char *line, size_t len, struct fault *fault);
void kernel_log_free(struct kernel_log *log);

/* These take the `text` of the agent's replies to `blocked` and `health`. */
void kernel_log_keep_blocked(struct kernel_log *log, const struct fault *hang, const char *frames);
void kernel_log_read_leaks(const char *leaks, struct fault *fault);
