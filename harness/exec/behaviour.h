/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What a device did, less all that differs from run to run, for telling two devices apart. */

#include "syntax/json.h"
#include "tester/tester.h"

json_t *behaviour_of(const struct tester *tester);
