/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The peer command: runs the reference implementation as a client or a server. */

#include "cli/options.h"

enum exit_status command_peer(const struct options *options);
