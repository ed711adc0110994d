/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* One scenario's result, as results.json holds it. */

#include "exec/result.h"

/* The first leaves out what depends on the gate; the second reads that back. */
json_t *result_to_json(const struct result *result);
int result_from_json(struct result *result, const struct scenario *scenario, const json_t *json);

/* What a result has as "sources". */
json_t *sources_to_json(const struct scenario *scenario);
