/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* How a bundle of an earlier release may differ from what this release makes of its tapes. */

#include "exec/result.h"

/*
 * Whether corrected rules explain why the @stored entry of @document is not @result. The entry
 * must follow from its own findings. It may be harsher than we are now, but it may be milder only
 * about a rule that has been revised since.
 */
bool older_result_is_explained(const json_t *document, const json_t *stored,
			       const struct result *result);
/* Whether two reports, of any layout, give the same outcomes in the same order. */
bool older_report_agrees(const char *stored, const char *made);
