/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A provider file: the names of an iWARP driver's functions, for the agent to trace. */

#include "os/error.h"

#define PROVIDER_FILE_FORMAT 1

/* Gives the agent's `trace` call, which the caller frees. */
int provider_file_read(const char *path, char **trace_call, struct error *error);
