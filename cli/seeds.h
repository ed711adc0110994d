/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The seeds command: writes scenarios as fuzz inputs. */

#include "cli/options.h"

enum exit_status command_seeds(const struct options *options);

/* The dialect of the inputs that are made from @scenario. */
enum dialect scenario_dialect(const struct scenario *scenario);
