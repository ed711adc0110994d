/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Keeps a device's kernel log, and finds the first line that reports a fault. */

#include "base/text.h"
#include "target/lines.h"

#define KERNEL_LOG_MAX_SIZE ((size_t)4 << 20)

struct kernel_watch {
	struct text log;
	struct text fault;
	bool fault_is_a_timeout; /* a frozen virtual machine sees these too */
	struct lines console;
};

void kernel_watch_console(struct kernel_watch *watch, const char *chars, size_t len);

/* Looks at a line without keeping it. */
void kernel_watch_line(struct kernel_watch *watch, const char *line);
void kernel_watch_free(struct kernel_watch *watch);
