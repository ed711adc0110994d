/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The verify command: checks a bundle, and judges its evidence again. */

#include "cli/options.h"

enum exit_status command_verify(const struct options *options);
