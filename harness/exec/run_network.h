/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The steps in which the tester acts below the connection manager. */

#include "exec/runner.h"

step_runner run_network, run_neighbour, run_group, run_rc_send;
