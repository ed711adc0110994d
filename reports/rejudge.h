/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Makes a bundle's results and reports anew from its tapes, and compares. */

#include "reports/audit.h"

void audit_verdicts(struct audit *audit);
