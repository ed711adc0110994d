/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What consoles, dmesg, syslog and the journal put around a kernel's message. */

#include "base/text.h"

/* A line of the journal's verbose, export or JSON output may give any of these. */
struct journal_fields {
	bool starts_entry, has_message;
	bool from_program; /* the entry is not the kernel's */
};

/* Adds @line without its colour codes, whose ESC has become a '?' by now. */
void log_add_colourless(struct text *out, const char *line);
/*
 * Adds the message of @line to @message. The prefix of a user's program is not removed, so that
 * its message is never taken for the kernel's.
 */
struct journal_fields log_add_message(struct text *message, const char *line);
