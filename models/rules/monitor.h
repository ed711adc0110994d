/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Release 0.1.0 had the monitor's header here. New code includes monitor/monitor.h. */

#include "monitor/monitor.h"
