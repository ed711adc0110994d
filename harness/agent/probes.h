/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Traces an iWARP driver's dealings with iw_cm, through kprobes in a trace instance of our own. */

#include "request.h"

command_handler probes_start;
void probes_drain(void);
void probes_stop(void);
