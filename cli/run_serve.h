/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* run --serve: runs each id on standard input, and answers with a line of JSON. */

#include "cli/run_state.h"

void run_serve(struct run *run);
