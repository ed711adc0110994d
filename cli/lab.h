/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The lab command: boots the guest. With --run, it exits with the status of that command. */

#include "cli/options.h"

enum exit_status command_lab(const struct options *options);
