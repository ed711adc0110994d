/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Holding a bundle's files against its manifest. */

#include "reports/audit.h"

void audit_manifest(struct audit *audit);
