/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The steps in which the tester acts on the wire. */

#include "exec/runner.h"

step_runner run_send, run_flush, run_tcp;
