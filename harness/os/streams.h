/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Standard output and standard error, made safe for text from anywhere. */

#include <stddef.h>

/* From now on, all that is printed to stdout and stderr goes through text_add_visible(). */
void streams_guard(void);

/* Writes to standard output as it is. This is for our own colours and cursor movements. */
void streams_write_raw(const char *bytes, size_t len);

/* Flushes both. Returns the first failure to write standard output, as a negative errno. */
int streams_finish(void);
