/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The provider file that a target names. */

#include "os/error.h"

/* @name is that of a shipped file, or a path from @directory. The caller frees *@trace_call. */
int read_provider(const char *name, const char *directory, char **trace_call, struct error *error);
