/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Writing output files so that a reader, or a crash, never meets half of one. */

#include "base/text.h"

/* Both return 0, or a negative errno with the reason in @why. */
int make_parent_directories(const char *path, struct text *why);
int replace_file(const char *path, const char *chars, size_t len, struct text *why);
