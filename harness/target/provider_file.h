/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A provider file: the names of an iWARP driver's functions, for the agent to trace. */

#include "base/text.h"

#define PROVIDER_FILE_FORMAT 1

/* Returns the agent's `trace` call, to be freed, or null with the mistake in @error. */
char *provider_file_read(const char *path, struct text *error);
