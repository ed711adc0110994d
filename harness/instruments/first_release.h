/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What release 0.1.0 took for a kernel's report. Its tapes end where it saw one, and only there. */

/* Returns the line without its prefix if it starts a report, or else null. */
const char *first_release_find_report(const char *line);
